"""Opens and keeps connections, one for each request in flight. A wire speaks HTTP on each."""

import asyncio
import ssl
from functools import lru_cache
from time import monotonic
from typing import NamedTuple, Protocol

import httpx

from rowcast.adapters.http.httpx_wire import request_tunnel
from rowcast.adapters.http.streams import Stream
from rowcast.adapters.http.transport import Hop, Proxy, Reply, Request, Unreachable

# How long to wait for a connection while the name has other addresses to try.
FALL_OVER_SECONDS = 2.0


class Wire(Protocol):
    """HTTP/1.1 on one connection."""

    def __init__(self, stream: Stream, hop: Hop) -> None: ...

    async def exchange(self, request: Request, reply: Reply) -> bool:
        """Whether the connection can serve another request. Raises ConnectionError on a broken answer."""


class _Idle(NamedTuple):
    stream: Stream
    wire: Wire
    since: float


class Connections:
    def __init__(self, wire: type[Wire], proxy: Proxy | None, extra_cas: bytes) -> None:
        self._wire = wire
        self._proxy = proxy
        self._tls = _tls_context(extra_cas)
        # The newest is last and is taken first, so that spare connections grow idle.
        self._idle: dict[Hop, list[_Idle]] = {}

    async def post(self, hop: Hop, request: Request, reply: Reply) -> None:
        if kept := self._take_idle(hop):
            try:
                return await self._exchange(hop, kept.stream, kept.wire, request, reply)
            except ConnectionError:
                # With no byte of an answer, the receiver most likely closed it as the request left.
                if kept.stream.bytes_read:
                    raise
        async with asyncio.timeout(request.deadline - monotonic()):
            stream = await self._connect(hop)
        return await self._exchange(hop, stream, self._wire(stream, hop), request, reply)

    def close_idle(self, seconds: float) -> None:
        """Closes the connections that have gone unused for that long."""
        cutoff = monotonic() - seconds
        for hop, idle in list(self._idle.items()):
            while idle and idle[0].since <= cutoff:
                idle.pop(0).stream.abort()
            if not idle:
                del self._idle[hop]

    def _take_idle(self, hop: Hop) -> _Idle | None:
        idle = self._idle.get(hop)
        while idle:
            kept = idle.pop()
            if kept.stream.is_reusable:
                return kept
            kept.stream.abort()
        return None

    async def _exchange(self, hop: Hop, stream: Stream, wire: Wire, request: Request, reply: Reply) -> None:
        stream.begin(request.deadline)
        try:
            keep = await wire.exchange(request, reply)
        except BaseException:
            stream.abort()
            raise
        if keep:
            self._idle.setdefault(hop, []).append(_Idle(stream, wire, monotonic()))
        else:
            stream.abort()

    async def _connect(self, hop: Hop) -> Stream:
        proxy = self._proxy if hop.address is None else None
        address, port = (proxy.url.host, proxy.url.port) if proxy else (hop.address, hop.port)
        assert address is not None
        try:
            async with asyncio.timeout(FALL_OVER_SECONDS if hop.has_fallback else None):
                _, stream = await asyncio.get_running_loop().create_connection(Stream, address, port)
                try:
                    if proxy:
                        await self._tunnel(stream, proxy, hop)
                    if hop.scheme == "https":
                        await stream.secure(self._tls, hop.host)
                except BaseException:
                    stream.abort()
                    raise
        except OSError:
            raise Unreachable from None
        return stream

    async def _tunnel(self, stream: Stream, proxy: Proxy, hop: Hop) -> None:
        if proxy.url.scheme == "https":
            await stream.secure(self._tls, proxy.url.host)
        await request_tunnel(stream, proxy, hop)


@lru_cache(maxsize=4)
def _tls_context(extra_cas: bytes) -> ssl.SSLContext:
    context = httpx.create_ssl_context(trust_env=False)
    context.load_default_certs()
    if extra_cas:
        context.load_verify_locations(cadata=extra_cas)
    context.set_alpn_protocols(["http/1.1"])
    return context
