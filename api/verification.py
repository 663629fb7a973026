"""For receivers: checks a delivery's signature and decodes it."""

import time
from typing import Any

from rowcast.core import exact_json
from rowcast.core.webhooks import signing


def verify(body: bytes | str, headers: signing.Headers, secret: str) -> Any:
    """The payload of a delivery, with fractions as Decimals.

    `body` is the request's body as it arrived, and `secret` the subscription's `secret` or `standardSecret`.
    Raises VerificationError unless it was signed with that secret within five minutes of now.
    """
    raw = body.encode(errors="replace") if isinstance(body, str) else body
    if not isinstance(raw, bytes | bytearray | memoryview):
        raise TypeError(f"verify() needs the raw request body, not a parsed {type(body).__name__}")
    signing.verify(raw, headers, secret, now=time.time())
    return exact_json.decode(raw)
