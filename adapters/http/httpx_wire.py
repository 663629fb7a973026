"""The default wire: httpcore, which is httpx's HTTP engine.

httpx's client is passed over: its pool scans every connection for every request, it keeps cookies, it
logs URLs, and it can't be told which address to dial.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import httpcore

from rowcast.adapters.http.streams import Stream
from rowcast.adapters.http.transport import Hop, Proxy, Reply, Request

# httpcore's debug log quotes answers' headers. Only our requests are muted, not the host application's.
_sending = ContextVar("rowcast_sending", default=False)
logging.getLogger("httpcore.http11").addFilter(lambda record: not _sending.get())


class HttpxWire:
    def __init__(self, stream: Stream, hop: Hop) -> None:
        self._http = httpcore.AsyncHTTP11Connection(_url(hop, "/").origin, stream)
        self._hop = hop

    async def exchange(self, request: Request, reply: Reply) -> bool:
        url, body = request.url, request.body
        encoded = httpcore.Request(b"POST", _url(self._hop, url.path + url.query), content=body)
        encoded.headers = [(b"Host", url.authority.encode()), (b"Content-Length", b"%d" % len(body))]
        encoded.headers += [(name.encode(), text.encode().strip()) for name, text in request.headers.items()]
        with _quietly():
            response = await self._http.handle_async_request(encoded)
            reply.status = response.status
            for name, value in response.headers:
                reply.on_header(name, value)
            async for chunk in response.aiter_stream():
                reply.on_body(chunk)
            await response.aclose()
        # Bytes past the answer's end would pass for the next one. httpcore has no public view of them.
        return self._http.is_idle() and not self._http._h11_state.trailing_data[0]


async def request_tunnel(stream: Stream, proxy: Proxy, hop: Hop) -> None:
    """Has the proxy at the other end of the stream connect it to the hop's host."""
    authority = f"{hop.host}:{hop.port}"
    headers = [("Host", authority)]
    if proxy.authorization:
        headers.append(("Proxy-Authorization", proxy.authorization))
    request = httpcore.Request("CONNECT", _url(hop, authority), headers=[*headers])
    with _quietly():
        answer = await httpcore.AsyncHTTP11Connection(request.url.origin, stream).handle_async_request(
            request
        )
    if not 200 <= answer.status < 300:
        raise ConnectionRefusedError


def _url(hop: Hop, target: str) -> httpcore.URL:
    return httpcore.URL(scheme=hop.scheme, host=hop.host, port=hop.port, target=target)


@contextmanager
def _quietly() -> Iterator[None]:
    muted = _sending.set(True)
    try:
        yield
    except httpcore.ProtocolError:
        raise ConnectionError from None
    finally:
        _sending.reset(muted)
