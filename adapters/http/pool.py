"""The pool of HTTP connections. Each request in flight has one to itself, and idle ones are reused."""

import asyncio
import socket
import ssl
from collections import OrderedDict
from dataclasses import dataclass
from time import monotonic
from typing import Protocol

from rowcast.adapters.http.failures import (
    UNKNOWN_NAME,
    InvalidAnswer,
    Unreachable,
    describe_connect_failure,
    is_out_of_files,
    refuses_certificate,
)
from rowcast.adapters.http.httpcore_protocol import request_tunnel
from rowcast.adapters.http.resolving import check_descriptors
from rowcast.adapters.http.socket_stream import SocketStream
from rowcast.adapters.http.tls_contexts import TlsContexts
from rowcast.adapters.http.transport import Destination, OutgoingRequest, PartialAnswer, Proxy

# How long to wait for a connection when the host has another address to try.
FALLBACK_SECONDS = 2.0


class HttpProtocol(Protocol):
    """Speaks HTTP/1.1 on one connection."""

    def __init__(self, stream: SocketStream, destination: Destination) -> None: ...

    async def exchange(self, request: OutgoingRequest, answer: PartialAnswer) -> bool:
        """Sends the request, fills in `answer`, and says whether the connection can be reused.

        Raises ConnectionError if the answer is invalid or breaks off.
        """


@dataclass(slots=True, eq=False)
class _Connection:
    destination: Destination
    stream: SocketStream
    protocol: HttpProtocol


class ConnectionPool:
    def __init__(
        self, protocol: type[HttpProtocol], proxy: Proxy | None, extra_cas: bytes, max_idle: int
    ) -> None:
        self._protocol = protocol
        self._proxy = proxy
        self._tls = TlsContexts(extra_cas)
        self._max_idle = max_idle
        # Both hold the idle connections, oldest first. A request takes its destination's newest, so that
        # after a burst the spare ones stay unused and get closed.
        self._idle: dict[Destination, list[_Connection]] = {}
        self._idle_since: OrderedDict[_Connection, float] = OrderedDict()
        self._last_freed: list[SocketStream] = []

    async def post(self, destination: Destination, request: OutgoingRequest, answer: PartialAnswer) -> None:
        if connection := self._take_idle(destination):
            try:
                return await self._exchange(connection, request, answer)
            except InvalidAnswer:
                raise
            except ConnectionError:
                # Most likely the receiver closed the idle connection just as the request was sent.
                pass
        async with asyncio.timeout(request.deadline - monotonic()):
            stream = await self._connect(destination)
        connection = _Connection(destination, stream, self._protocol(stream, destination))
        try:
            return await self._exchange(connection, request, answer)
        except ConnectionError:
            # In TLS 1.3 a server judges the client's certificate after the client has ended the handshake.
            if isinstance(stream.error, ssl.SSLError) and refuses_certificate(stream.error):
                raise Unreachable(describe_connect_failure(stream.error)) from None
            raise

    def close_idle(self, seconds: float) -> None:
        """Closes the connections that have gone unused for that long."""
        cutoff = monotonic() - seconds
        while self._idle_since and next(iter(self._idle_since.values())) <= cutoff:
            self._close_oldest()

    async def free_descriptors(self) -> None:
        # Many requests run out of descriptors at once. Those after the first find nothing left to close,
        # and wait for the connections that the first one closed.
        if self._idle_since:
            self._last_freed = [connection.stream for connection in self._idle_since]
            self.close_idle(0)
        for stream in self._last_freed:
            await stream.wait_closed()

    def _close_oldest(self) -> None:
        oldest, _ = self._idle_since.popitem(last=False)
        idle = self._idle[oldest.destination]
        idle.remove(oldest)
        if not idle:
            del self._idle[oldest.destination]
        oldest.stream.close()

    def _take_idle(self, destination: Destination) -> _Connection | None:
        idle = self._idle.get(destination)
        while idle:
            connection = idle.pop()
            del self._idle_since[connection]
            if not idle:
                del self._idle[destination]
            if connection.stream.is_reusable:
                return connection
            connection.stream.close()
        return None

    async def _exchange(
        self, connection: _Connection, request: OutgoingRequest, answer: PartialAnswer
    ) -> None:
        stream = connection.stream
        stream.set_deadline(request.deadline)
        try:
            is_reusable = await connection.protocol.exchange(request, answer)
        except BaseException as error:
            stream.close()
            if isinstance(error, ConnectionError) and stream.bytes_read:
                raise InvalidAnswer from None
            raise
        if not is_reusable:
            stream.close()
            return
        stream.finish_answer()
        self._idle.setdefault(connection.destination, []).append(connection)
        self._idle_since[connection] = monotonic()
        if len(self._idle_since) > self._max_idle:
            self._close_oldest()

    async def _connect(self, destination: Destination) -> SocketStream:
        proxy = self._proxy if destination.address is None else None
        address, port = (proxy.url.host, proxy.url.port) if proxy else (destination.address, destination.port)
        assert address is not None
        loop = asyncio.get_running_loop()
        tls = await self._tls.get(destination.tls) if destination.scheme == "https" else None
        # An operator needs to know whether the proxy or the receiver behind it has failed.
        prefix = "The proxy could not be used. " if proxy else ""
        try:
            async with asyncio.timeout(FALLBACK_SECONDS if destination.has_fallback else None):
                _, stream = await loop.create_connection(SocketStream, address, port)
                try:
                    if proxy:
                        await self._open_tunnel(stream, proxy, destination)
                        prefix = ""
                    if tls:
                        await stream.secure(tls, destination.host)
                except BaseException:
                    stream.close()
                    raise
        except socket.gaierror:
            # Only the proxy's name is looked up here.
            check_descriptors()
            raise Unreachable(prefix + UNKNOWN_NAME) from None
        except OSError as error:
            if is_out_of_files(error):
                raise
            raise Unreachable(prefix + describe_connect_failure(error)) from None
        return stream

    async def _open_tunnel(self, stream: SocketStream, proxy: Proxy, destination: Destination) -> None:
        if proxy.url.scheme == "https":
            await stream.secure(self._tls.usual, proxy.url.host)
        await request_tunnel(stream, proxy, destination)
