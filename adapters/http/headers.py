"""Makes request headers safe to send. Their values can come from rows and named secrets."""

import re
from functools import lru_cache

_TOKEN = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_UNSENDABLE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]")
# These decide where a request goes and where its body ends, so only the HTTP protocol may set them.
_FRAMING = frozenset(
    ["connection", "content-length", "expect", "host", "keep-alive", "te", "transfer-encoding", "upgrade"]
)


def sendable(headers: dict[str, str]) -> dict[str, str]:
    """Turns control characters in values into spaces, and leaves out names that can't be sent."""
    if _all_sendable(tuple(headers)) and "".join(headers.values()).isprintable():
        return headers
    return {name: _UNSENDABLE.sub(" ", value) for name, value in headers.items() if _is_sendable(name)}


@lru_cache(maxsize=1024)
def _all_sendable(names: tuple[str, ...]) -> bool:
    return all(map(_is_sendable, names))


def _is_sendable(name: str) -> bool:
    return _TOKEN.fullmatch(name) is not None and name.lower() not in _FRAMING
