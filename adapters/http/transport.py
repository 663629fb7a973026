"""The interface between the sender, which checks a request, and the connection pool, which sends it."""

from typing import Protocol

import msgspec

from rowcast.core.webhooks.answers import KEPT_BODY_BYTES
from rowcast.core.webhooks.request_rules import Method
from rowcast.core.webhooks.tls import TlsOptions
from rowcast.core.webhooks.urls import Url

MAX_READ_BYTES = 64 * 1024


class Proxy(msgspec.Struct, frozen=True):
    url: Url
    authorization: str | None


class Destination(msgspec.Struct, frozen=True, cache_hash=True):
    """Where to connect. Requests share a connection only if their destinations are equal."""

    scheme: str
    host: str
    port: int
    # An IP address that has passed the outbound policy, or None to go through the proxy.
    address: str | None
    # True if the host has another address to try, so that connecting to this one may be given up early.
    has_fallback: bool = False
    # Keeps a connection that was opened for the team from ever carrying a stranger's request.
    is_public: bool = False
    # None for a target with no certificates of its own.
    tls: TlsOptions | None = None


class OutgoingRequest(msgspec.Struct, frozen=True, gc=False):
    url: Url
    headers: dict[str, str]
    body: bytes
    # When to give up, on the clock of time.monotonic().
    deadline: float
    method: Method = "POST"


class PartialAnswer(msgspec.Struct, gc=False):
    """The answer so far. It is filled in as bytes arrive, so the status is known even if the body breaks."""

    status: int | None = None
    retry_after: str | None = None
    body: bytes = b""
    kept_bytes: int = KEPT_BODY_BYTES

    def set_retry_after(self, value: bytes) -> None:
        if value.isascii():
            self.retry_after = " ".join(value.decode().split())

    def add_body(self, chunk: bytes) -> None:
        # The rest of a long body is read only so that the connection can be reused.
        self.body += chunk[: self.kept_bytes - len(self.body)]


class Transport(Protocol):
    async def post(self, destination: Destination, request: OutgoingRequest, answer: PartialAnswer) -> None:
        """Sends the request and fills in `answer`.

        Raises Unreachable if no connection was made, TimeoutError at the deadline, and ConnectionError if
        the connection broke when the request may already have been sent.
        """

    async def free_descriptors(self) -> None:
        """Closes every idle connection, and returns once their file descriptors can be used again."""
