"""A connection's bytes, straight on an asyncio transport: anyio's layers cost more than a request."""

import asyncio
import ssl
from time import monotonic
from typing import cast

import httpcore

from rowcast.adapters.http.transport import MAX_READ_BYTES


class Stream(asyncio.Protocol, httpcore.AsyncNetworkStream):
    """One connection. Each exchange has one deadline, in place of httpcore's timeouts on each step."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._unsent: list[bytes] = []
        self._unread = b""
        self._waiter: asyncio.Future[None] | None = None
        self._closed = False
        self._deadline: float | None = None
        self._alarm: asyncio.TimerHandle | None = None
        # Of the current answer, counting headers and chunk framing.
        self.bytes_read = 0

    @property
    def is_reusable(self) -> bool:
        # Bytes that come between requests, such as a parting 408, must not pass for the next answer.
        return not self._closed and not self._unread

    def begin(self, deadline: float) -> None:
        """Starts an exchange, whose reads raise TimeoutError from the deadline on."""
        self.bytes_read = 0
        # A timer costs as much as parsing an answer, so one that will ring early is left to set the next.
        if self._alarm and self._deadline is not None and deadline < self._deadline:
            self._silence()
        self._deadline = deadline

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._unread += data
        if len(self._unread) >= MAX_READ_BYTES:
            self.abort()
        self._wake()

    def connection_lost(self, exc: Exception | None) -> None:
        self._closed = True
        self._silence()
        self._wake()

    async def secure(self, context: ssl.SSLContext, host: str) -> None:
        secured = await self._loop.start_tls(self._transport, self, context, server_hostname=host)
        self._transport = cast(asyncio.Transport, secured)

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        # Held until the first read, so that headers and body leave in one system call.
        self._unsent.append(buffer)

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        if self._unsent:
            # Whatever the peer said before it hung up is no answer to a request that never left.
            if self._transport.is_closing():
                raise ConnectionResetError
            self._transport.write(b"".join(self._unsent))
            self._unsent.clear()
        if self.bytes_read >= MAX_READ_BYTES:
            raise ConnectionAbortedError
        while not self._unread and not self._closed:
            if self._alarm is None and self._deadline is not None:
                if (left := self._deadline - monotonic()) <= 0:
                    raise TimeoutError
                self._alarm = self._loop.call_later(left, self._ring)
            self._waiter = self._loop.create_future()
            await self._waiter
        size = min(max_bytes, MAX_READ_BYTES - self.bytes_read)
        data, self._unread = self._unread[:size], self._unread[size:]
        self.bytes_read += len(data)
        return data

    async def aclose(self) -> None:
        self.abort()

    def abort(self) -> None:
        # A graceful close would wait on a peer that has stopped reading.
        self._closed = True
        self._transport.abort()

    def _ring(self) -> None:
        self._alarm = None
        self._wake()

    def _silence(self) -> None:
        if self._alarm is not None:
            self._alarm.cancel()
            self._alarm = None

    def _wake(self) -> None:
        if self._waiter is not None and not self._waiter.done():
            self._waiter.set_result(None)
