"""The text that is kept of a failed answer.

Receivers often quote the credential that they refuse. A kept answer is not encrypted, and a token that may
not see secrets can read it, so they are taken out.
"""

from collections.abc import Iterable

from rowcast.core.webhooks.answers import KEPT_BODY_BYTES

HIDDEN = "[redacted]"
# A shorter value, such as a version number, is hardly a secret, and would match all over an answer.
SHORTEST_SECRET = 8


def quotable_forms(secrets: Iterable[str]) -> list[str]:
    """Each value and its last word, such as the token in `Bearer <token>`, longest first."""
    forms = {form for secret in secrets for form in (secret, secret.rpartition(" ")[2])}
    return sorted((form for form in forms if len(form) >= SHORTEST_SECRET), key=len, reverse=True)


def kept_text(body: bytes, secrets: Iterable[str]) -> str:
    """`secrets` comes from `quotable_forms`."""
    text = body.decode(errors="replace")
    for secret in secrets:
        text = _without_start_at_end(text.replace(secret, HIDDEN), secret)
    return text[:KEPT_BODY_BYTES]


def _without_start_at_end(text: str, secret: str) -> str:
    """The body has been cut to size, perhaps in the middle of the secret."""
    start = -1
    while (start := text.find(secret[:SHORTEST_SECRET], start + 1)) >= 0:
        if secret.startswith(text[start:]):
            return text[:start] + HIDDEN
    return text
