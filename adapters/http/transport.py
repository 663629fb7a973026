"""What passes between the sender's checks and the connections beneath them."""

from typing import Protocol

import msgspec

from rowcast.core.webhooks.answers import KEPT_BODY_BYTES
from rowcast.core.webhooks.urls import Url

MAX_READ_BYTES = 64 * 1024


class Unreachable(Exception):
    """No connection was made, so nothing was sent and another address may be tried."""


class Proxy(msgspec.Struct, frozen=True):
    url: Url
    authorization: str | None


class Hop(msgspec.Struct, frozen=True, cache_hash=True):
    """Where to connect. Only requests with equal hops share connections."""

    scheme: str
    host: str
    port: int
    # A checked address, or None to go through the proxy.
    address: str | None
    # Whether to give up connecting early, as the name has other addresses.
    has_fallback: bool = False


class Request(msgspec.Struct, frozen=True, gc=False):
    url: Url
    headers: dict[str, str]
    body: bytes
    # On the clock of time.monotonic().
    deadline: float


class Reply(msgspec.Struct, gc=False):
    """Filled in as the answer arrives, so that its status survives a body that stalls or breaks."""

    status: int | None = None
    retry_after: str | None = None
    body: bytes = b""

    def on_header(self, name: bytes, value: bytes) -> None:
        if name.lower() == b"retry-after" and value.isascii():
            self.retry_after = value.decode().strip()

    def on_body(self, chunk: bytes) -> None:
        # The rest of a body is read only so that the connection can be kept.
        self.body += chunk[: KEPT_BODY_BYTES - len(self.body)]


class Transport(Protocol):
    async def post(self, hop: Hop, request: Request, reply: Reply) -> None:
        """Sends one request, and again if a kept connection proves stale.

        Raises Unreachable, TimeoutError at the deadline, or ConnectionError once the request may have left.
        """
