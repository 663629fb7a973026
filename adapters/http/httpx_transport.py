"""The default transport: httpx's HTTP/1.1 engine, httpcore, with one connection for each request in flight.

httpx's client is passed over: its pool scans every connection for every request, it keeps cookies, it
logs URLs, and it can't be told which address to dial.
"""

import asyncio
import logging
import ssl
from contextvars import ContextVar
from functools import lru_cache
from time import monotonic

import httpcore
import httpx

from rowcast.adapters.http.streams import Stream
from rowcast.adapters.http.transport import FALL_OVER_SECONDS, Hop, Proxy, Reply, Request, Unreachable
from rowcast.core.urls import Url

_FAILURES = (OSError, httpcore.NetworkError, httpcore.ProtocolError)

# httpcore's debug log quotes answers' headers. Only our requests are muted, not the host application's.
_sending = ContextVar("rowcast_sending", default=False)
logging.getLogger("httpcore.http11").addFilter(lambda record: not _sending.get())


class _Connection:
    def __init__(self, origin: httpcore.Origin, stream: Stream) -> None:
        self.stream = stream
        self.http = httpcore.AsyncHTTP11Connection(origin, stream)
        self.idle_since = 0.0


class HttpxTransport:
    def __init__(self, proxy: Proxy | None, extra_cas: list[bytes]) -> None:
        self._proxy = proxy
        self._tls = _tls_context(b"".join(extra_cas))
        # The newest is last and is taken first, so that spare connections grow idle.
        self._idle: dict[Hop, list[_Connection]] = {}

    async def post(self, hop: Hop, request: Request, reply: Reply) -> None:
        muted = _sending.set(True)
        try:
            async with asyncio.timeout(request.deadline - monotonic()):
                await self._send(hop, _encode(request), reply)
        finally:
            _sending.reset(muted)

    async def close_idle(self, seconds: float) -> None:
        cutoff = monotonic() - seconds
        for hop, connections in list(self._idle.items()):
            while connections and connections[0].idle_since <= cutoff:
                connections.pop(0).stream.abort()
            if not connections:
                del self._idle[hop]

    async def _send(self, hop: Hop, request: httpcore.Request, reply: Reply) -> None:
        if kept := self._take_idle(hop):
            try:
                return await self._exchange(hop, kept, request, reply)
            except ConnectionError:
                # With no byte of an answer, the receiver most likely closed it as the request left.
                if kept.stream.bytes_read:
                    raise
        fresh = _Connection(request.url.origin, await self._connect(hop))
        return await self._exchange(hop, fresh, request, reply)

    def _take_idle(self, hop: Hop) -> _Connection | None:
        connections = self._idle.get(hop)
        while connections:
            connection = connections.pop()
            if connection.stream.is_reusable:
                return connection
            connection.stream.abort()
        return None

    async def _exchange(
        self, hop: Hop, connection: _Connection, request: httpcore.Request, reply: Reply
    ) -> None:
        connection.stream.bytes_read = 0
        try:
            response = await connection.http.handle_async_request(request)
            reply.status = response.status
            if response.status >= 300:
                reply.retry_after = _retry_after(response)
            async for chunk in response.aiter_stream():
                # The stream itself stops at the limit.
                reply.take(chunk)
            await response.aclose()
        except _FAILURES:
            raise ConnectionError from None
        finally:
            # Bytes past the answer's end would pass for the next one. httpcore has no public view of them.
            if connection.http.is_idle() and not connection.http._h11_state.trailing_data[0]:
                connection.idle_since = monotonic()
                self._idle.setdefault(hop, []).append(connection)
            else:
                connection.stream.abort()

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
        except _FAILURES:
            raise Unreachable from None
        return stream

    async def _tunnel(self, stream: Stream, proxy: Proxy, hop: Hop) -> None:
        if proxy.url.scheme == "https":
            await stream.secure(self._tls, proxy.url.host)
        authority = f"{hop.host}:{hop.port}"
        target = httpcore.URL(scheme=proxy.url.scheme, host=proxy.url.host, target=authority)
        headers = {"Host": authority}
        if proxy.authorization:
            headers["Proxy-Authorization"] = proxy.authorization
        request = httpcore.Request("CONNECT", target, headers=list(headers.items()))
        response = await httpcore.AsyncHTTP11Connection(target.origin, stream).handle_async_request(request)
        if not 200 <= response.status < 300:
            raise ConnectionRefusedError


def _retry_after(response: httpcore.Response) -> str | None:
    value = next((value for name, value in response.headers if name.lower() == b"retry-after"), None)
    return value.decode() if value is not None and value.isascii() else None


def _encode(request: Request) -> httpcore.Request:
    target, host = _target(request.url)
    encoded = httpcore.Request(b"POST", target, content=request.body)
    encoded.headers = [(b"Host", host), (b"Content-Length", b"%d" % len(request.body))]
    encoded.headers += [(name.encode(), value.encode().strip()) for name, value in request.headers.items()]
    return encoded


@lru_cache(maxsize=4096)
def _target(url: Url) -> tuple[httpcore.URL, bytes]:
    target = httpcore.URL(scheme=url.scheme, host=url.host, port=url.port, target=url.path + url.query)
    return target, url.authority.encode()


@lru_cache(maxsize=4)
def _tls_context(extra_cas: bytes) -> ssl.SSLContext:
    context = httpx.create_ssl_context(trust_env=False)
    context.load_default_certs()
    if extra_cas:
        context.load_verify_locations(cadata=extra_cas)
    context.set_alpn_protocols(["http/1.1"])
    return context
