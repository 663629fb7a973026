"""A subscription's own request headers: which are allowed, and how named secrets get into them."""

import re
from collections.abc import Mapping

from rowcast.core.errors import InvalidInput

MOST_HEADERS = 20
LONGEST_VALUE = 4096
_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]{1,100}")
_VALUE = re.compile(r"[\t\x20-\x7e]*")
SECRET_REFERENCE = re.compile(r"\{\{\s*secrets\.([^{}\s]+)\s*\}\}")
_RESERVED = frozenset(
    {
        *("content-type", "content-length", "content-encoding", "accept-encoding", "user-agent", "host"),
        *("connection", "keep-alive", "transfer-encoding", "te", "trailer", "upgrade", "expect"),
        *("proxy-authorization", "webhook-id", "webhook-timestamp", "webhook-signature"),
    }
)


def is_reserved(name: str, brand: str) -> bool:
    own = {f"x-{brand.lower()}-{part}" for part in ("delivery", "event", "signature", "signature-256")}
    return name.lower() in _RESERVED or name.lower() in own


def check_header_value(value: str, field: str) -> None:
    """Refuses text that can't go into a header. It checks both header values and named secrets."""
    if len(value) > LONGEST_VALUE:
        raise InvalidInput(f"A header value can be at most {LONGEST_VALUE} characters long.", field=field)
    if not _VALUE.fullmatch(value):
        raise InvalidInput("A header value must be printable ASCII on one line.", field=field)


def check_bearer(bearer: str, field: str) -> None:
    if not re.fullmatch(r"[!-~]+", bearer):
        message = "A bearer is the token alone, in ASCII with no spaces, and without the word Bearer."
        raise InvalidInput(message, field=field)


def check_headers(headers: Mapping[str, str], brand: str, field: str = "headers") -> None:
    if len(headers) > MOST_HEADERS:
        raise InvalidInput(f"A subscription can have at most {MOST_HEADERS} headers.", field=field)
    if len({name.lower() for name in headers}) < len(headers):
        raise InvalidInput("Two headers differ only in case, which makes them one header.", field=field)
    for name, value in headers.items():
        if not _NAME.fullmatch(name):
            message = f"{name[:100]!r} is not a header name: use up to 100 letters, digits and dashes."
            raise InvalidInput(message, field=field)
        if is_reserved(name, brand):
            raise InvalidInput(f"{name} is set by {brand} and can't be overridden.", field=f"{field}.{name}")
        check_header_value(value, f"{field}.{name}")


def secret_names(headers: Mapping[str, str]) -> set[str]:
    return {name for value in headers.values() for name in SECRET_REFERENCE.findall(value)}


def fill_secrets(headers: Mapping[str, str], secrets: Mapping[str, str]) -> dict[str, str]:
    """Raises InvalidInput, naming the secret, if one is not set or can't go into a header."""

    def look_up(reference: re.Match[str]) -> str:
        name = reference[1]
        if name not in secrets:
            raise InvalidInput(f"A header uses the secret {name}, which is not set.")
        if not _VALUE.fullmatch(secrets[name]):
            raise InvalidInput(f"The secret {name} is not printable ASCII on one line, as a header must be.")
        return secrets[name]

    return {name: SECRET_REFERENCE.sub(look_up, value).strip() for name, value in headers.items()}
