"""Signing secrets, the two signatures of a delivery, and the receiver's check of them.

Receivers import this module, so it needs only the standard library.
"""

import base64
import hashlib
import hmac
import re
import secrets
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Protocol

from rowcast.core.errors import InvalidInput, NotAuthenticated

TOLERANCE_SECONDS = 300
_STANDARD_PREFIX = "whsec_"
_SIGNED_HEADERS = ("webhook-id", "webhook-timestamp", "webhook-signature")
_UNIX_SECONDS = re.compile(r"[0-9]{1,15}")


class VerificationError(NotAuthenticated):
    """The request is not a fresh delivery signed with the secret."""


class Headers(Protocol):
    """A dict, or any web framework's request headers."""

    def items(self) -> Iterable[tuple[str, str]]: ...


def new_secret() -> str:
    return secrets.token_hex(32)


def signing_key(secret: str) -> bytes:
    """The HMAC key: what a `whsec_` secret decodes to, or any other secret's UTF-8 bytes."""
    try:
        if secret.startswith(_STANDARD_PREFIX):
            encoded = secret.removeprefix(_STANDARD_PREFIX).strip().rstrip("=")
            key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
        else:
            key = secret.encode()
    except ValueError:
        raise InvalidInput(
            f"the secret must be plain text, or {_STANDARD_PREFIX} followed by base64", field="secret"
        ) from None
    if not key:
        raise InvalidInput("the secret is empty", field="secret")
    return key


def standard_secret(secret: str) -> str:
    """The same key in the form that the Standard Webhooks libraries take."""
    return _STANDARD_PREFIX + base64.b64encode(signing_key(secret)).decode()


def webhook_signature(keys: Sequence[bytes], id: str, timestamp: int, body: bytes) -> str:
    """The `webhook-signature` header: one signature for each key, of which a rotation leaves two."""
    content = f"{id}.{timestamp}.".encode(errors="replace") + body
    return " ".join(["v1," + base64.b64encode(_digest(key, content)).decode() for key in keys])


def body_signature(key: bytes, body: bytes) -> str:
    return "sha256=" + _digest(key, body).hex()


def verify(body: bytes, headers: Headers, secret: str, *, now: float) -> None:
    """Raises VerificationError unless `webhook-signature` is right and within five minutes of `now`.

    `now` is in Unix seconds. The body-only signature is never accepted, as it can be replayed.
    """
    key = signing_key(secret)
    given = {name.lower(): value for name, value in headers.items()}
    for name in _SIGNED_HEADERS:
        if not given.get(name):
            raise VerificationError(f"the {name} header is missing")
    id, timestamp, signatures = (given[name] for name in _SIGNED_HEADERS)
    if not _UNIX_SECONDS.fullmatch(timestamp):
        raise VerificationError("the webhook-timestamp header is not a time in Unix seconds")
    if abs(now - int(timestamp)) > TOLERANCE_SECONDS:
        raise VerificationError("the webhook-timestamp header is more than five minutes from this clock")
    expected = webhook_signature([key], id, int(timestamp), body).encode()
    if not any(hmac.compare_digest(expected, each) for each in signatures.encode(errors="replace").split()):
        raise VerificationError("no signature matches: check the secret, and pass the body as it arrived")


@lru_cache(maxsize=4096)
def _keyed(key: bytes) -> hmac.HMAC:
    return hmac.new(key, digestmod=hashlib.sha256)


def _digest(key: bytes, content: bytes) -> bytes:
    # Copying an HMAC that already has its key is cheaper than setting up a new one.
    mac = _keyed(key).copy()
    mac.update(content)
    return mac.digest()
