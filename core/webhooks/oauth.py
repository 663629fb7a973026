"""OAuth 2.0's client credentials grant (RFC 6749, section 4.4): the request for a token, and its answer."""

import base64
import re
from math import inf
from urllib.parse import quote_plus, urlencode

import msgspec

from rowcast.core.webhooks.answers import Answer

# The error of an attempt for which no token could be got.
OAUTH_ERROR = "oauth"
# A token is replaced this long before it expires, or after three quarters of a short life.
EXPIRY_MARGIN_SECONDS = 60
# Only these are repeated from a refusal. Its other text could quote the client's secret.
_ERROR_CODES = frozenset(
    {
        *("invalid_request", "invalid_client", "invalid_grant", "unauthorized_client"),
        *("unsupported_grant_type", "invalid_scope", "access_denied"),
    }
)


class OAuthClient(msgspec.Struct, frozen=True, rename="camel"):
    token_url: str
    client_id: str
    client_secret: str
    scope: str | None = None
    audience: str | None = None

    def __repr__(self) -> str:
        return "OAuthClient(...)"


class Token(msgspec.Struct, frozen=True):
    value: str
    usable_seconds: float

    def __repr__(self) -> str:
        return "Token(...)"


class _TokenAnswer(msgspec.Struct):
    access_token: str = ""
    expires_in: float | None = None
    error: object = None


def token_request(client: OAuthClient, *, secret_in_body: bool) -> tuple[dict[str, str], bytes]:
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/json"}
    form = {"grant_type": "client_credentials", "scope": client.scope, "audience": client.audience}
    if secret_in_body:
        form |= {"client_id": client.client_id, "client_secret": client.client_secret}
    else:
        pair = f"{quote_plus(client.client_id)}:{quote_plus(client.client_secret)}"
        headers["Authorization"] = "Basic " + base64.b64encode(pair.encode()).decode()
    return headers, urlencode({name: value for name, value in form.items() if value}).encode()


def read_token(answer: Answer) -> Token | None:
    fields = _read_fields(answer)
    if answer.error or not re.fullmatch(r"[!-~]+", fields.access_token):
        return None
    # A token with no stated life is used until it is refused.
    life = fields.expires_in if fields.expires_in and fields.expires_in > 0 else inf
    return Token(fields.access_token, life - min(EXPIRY_MARGIN_SECONDS, life / 4))


def explain_no_token(answer: Answer) -> str:
    if answer.error is None:
        return "The token endpoint's answer held no usable access_token."
    if answer.status is not None:
        code = _read_fields(answer).error
        named = f" ({code})" if isinstance(code, str) and code in _ERROR_CODES else ""
        return f"The token endpoint answered {answer.status}{named}."
    if answer.error == "timeout":
        return "The token endpoint did not answer in time."
    if answer.error == "invalid_url":
        return "The outbound policy refused tokenUrl, or an address that it resolves to."
    return f"The token endpoint could not be reached. {answer.detail or ''}".strip()


def _read_fields(answer: Answer) -> _TokenAnswer:
    try:
        # Not strict, as some servers give `expires_in` as a string.
        return msgspec.json.decode(answer.body, type=_TokenAnswer, strict=False)
    except (ValueError, RecursionError):
        return _TokenAnswer()
