"""Reads and writes one connection's bytes, for either HTTP protocol.

It is written directly on an asyncio transport, because httpcore's own streams go through anyio, whose
layers take more CPU than the rest of a request.
"""

import asyncio
import ssl
from time import monotonic
from typing import cast

import httpcore

from rowcast.adapters.http.transport import MAX_READ_BYTES


class SocketStream(asyncio.Protocol, httpcore.AsyncNetworkStream):
    """httpcore passes a timeout to each read and write. They are ignored, as a request has one deadline."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._unsent: list[bytes] = []
        self._reader: asyncio.Future[None] | None = None
        self._closed = False
        self._released = asyncio.Event()
        self._deadline: float | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._is_replaying = False
        # All that has arrived of the current answer, headers and chunk framing included.
        self.received = b""
        self.bytes_read = 0
        # What ended the connection, if an error did.
        self.error: Exception | None = None

    @property
    def is_reusable(self) -> bool:
        # A server may write to an idle connection, such as a 408 before it closes. The next request would
        # take those bytes for its answer.
        return not self._closed and not self.received

    def set_deadline(self, deadline: float) -> None:
        """From this time on, a read that has to wait raises TimeoutError."""
        # Making a timer for each request costs as much as parsing the answer. So an earlier request's timer
        # is left running if it fires before this deadline: `read` then wakes and starts another.
        if self._timer and self._deadline is not None and deadline < self._deadline:
            self._cancel_timer()
        self._deadline = deadline

    def replay(self) -> None:
        """Lets another parser read the answer from its start. The request that it writes is discarded."""
        self.bytes_read = 0
        self._is_replaying = True

    def finish_answer(self) -> None:
        """Forgets the bytes that have been read, ready for the next request."""
        self.received = self.received[self.bytes_read :]
        self.bytes_read = 0
        self._is_replaying = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        # The two differ once TLS has started.
        self._transport = self._tcp_transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self.received += data
        if len(self.received) >= MAX_READ_BYTES:
            self._closed = True
            self._tcp_transport.abort()
        self._wake_reader()

    def connection_lost(self, exc: Exception | None) -> None:
        self._closed, self.error = True, exc
        self._released.set()
        self._cancel_timer()
        self._wake_reader()

    async def secure(self, context: ssl.SSLContext, host: str) -> None:
        secured = await self._loop.start_tls(self._transport, self, context, server_hostname=host)
        self._transport = cast(asyncio.Transport, secured)

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        # The bytes are held until the first read, so that headers and body leave in one system call.
        if not self._is_replaying:
            self._unsent.append(buffer)

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        if self._unsent:
            # The request can't be sent, so anything that the peer wrote before closing is not its answer.
            if self._transport.is_closing():
                raise ConnectionResetError
            self._transport.write(b"".join(self._unsent))
            self._unsent.clear()
        start = self.bytes_read
        if start >= MAX_READ_BYTES:
            raise ConnectionAbortedError
        while len(self.received) == start and not self._closed:
            if self._timer is None and self._deadline is not None:
                if (left := self._deadline - monotonic()) <= 0:
                    raise TimeoutError
                self._timer = self._loop.call_later(left, self._on_timer)
            self._reader = self._loop.create_future()
            await self._reader
        data = self.received[start : min(start + max_bytes, MAX_READ_BYTES)]
        self.bytes_read += len(data)
        return data

    def close(self) -> None:
        """Closes the connection without waiting for the peer, which may have stopped reading."""
        was_open, self._closed = not self._closed, True
        if was_open and self._transport is not self._tcp_transport:
            # Closing the TLS layer writes close_notify, without which a server logs a truncated connection.
            # uvloop sends it at the end of this turn of the loop, so the socket stays until the next.
            self._transport.close()
            self._loop.call_soon(self._tcp_transport.abort)
        elif was_open:
            self._tcp_transport.abort()

    async def aclose(self) -> None:
        self.close()

    async def wait_closed(self) -> None:
        """Returns once the file descriptor has been released."""
        await self._released.wait()

    def _on_timer(self) -> None:
        self._timer = None
        self._wake_reader()

    def _cancel_timer(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None

    def _wake_reader(self) -> None:
        if self._reader is not None and not self._reader.done():
            self._reader.set_result(None)
