"""HTTP/1.1 for the default sender, spoken by httpcore, the library beneath httpx.

docs/outbound.md says why `httpx.AsyncClient` is not used. This is the only module that relies on parts of
httpcore that aren't public: a connection's `_h11_state`, and the name of its logger. Both are pinned by
tests/adapters/http/test_httpcore_internals.py.
"""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import httpcore

from rowcast.adapters.http.failures import Unreachable
from rowcast.adapters.http.socket_stream import SocketStream
from rowcast.adapters.http.transport import Destination, OutgoingRequest, PartialAnswer, Proxy

# httpcore's debug log quotes the headers of answers, which may hold secrets. The filter drops only the
# records of Rowcast's requests, so an application that embeds Rowcast still sees its own.
LOGGER_NAME = "httpcore.http11"
_sending = ContextVar("rowcast_sending", default=False)
logging.getLogger(LOGGER_NAME).addFilter(lambda record: not _sending.get())

# A status line, and the header lines after it up to the blank line.
_HEAD = re.compile(rb"HTTP/1\.\d (?P<status>[1-9]\d\d)\b.*+(?P<headers>(?:\n(?!\r?\n).*+)*+)\n\r?\n")
_RETRY_AFTER = re.compile(rb"\nretry-after:(.*(?:\n[ \t].*)*)", re.IGNORECASE)


class HttpcoreProtocol:
    def __init__(self, stream: SocketStream, destination: Destination) -> None:
        self._http = httpcore.AsyncHTTP11Connection(_url(destination, "/").origin, stream)
        self._stream = stream
        self._destination = destination

    async def exchange(self, request: OutgoingRequest, answer: PartialAnswer) -> bool:
        url, body = request.url, request.body
        target = _url(self._destination, url.path + url.query)
        encoded = httpcore.Request(request.method, target, content=body)
        encoded.headers = [(b"Host", url.authority.encode()), (b"Content-Length", b"%d" % len(body))]
        encoded.headers += [(name.encode(), text.encode().strip()) for name, text in request.headers.items()]
        with _calling_httpcore():
            try:
                response = await self._http.handle_async_request(encoded)
            except httpcore.RemoteProtocolError:
                parsed = self._stream.bytes_read - len(unparsed_bytes(self._http))
                _read_refused_head(self._stream.received[:parsed], answer)
                raise
            answer.status = response.status
            for name, value in response.headers:
                if name.lower() == b"retry-after":
                    answer.set_retry_after(value)
            async for chunk in response.aiter_stream():
                answer.add_body(chunk)
            await response.aclose()
        # If more bytes followed the answer, the next request on this connection would read them as its own.
        return self._http.is_idle() and not unparsed_bytes(self._http)


def unparsed_bytes(connection: httpcore.AsyncHTTP11Connection) -> bytes:
    """What httpcore has read from the socket but has not parsed, such as bytes after the answer."""
    return connection._h11_state.trailing_data[0]


def _read_refused_head(received: bytes, answer: PartialAnswer) -> None:
    """Takes the status and Retry-After from an answer whose other headers httpcore has refused.

    It refuses any Transfer-Encoding but `chunked`, for example. Such a receiver has still handled the
    request, and would get it again and again if its 200 counted as a failure.
    """
    head = _HEAD.match(received)
    while head and int(head["status"]) < 200:
        head = _HEAD.match(received, head.end())
    if head:
        answer.status = int(head["status"])
        for value in _RETRY_AFTER.findall(head["headers"]):
            answer.set_retry_after(value)


async def request_tunnel(stream: SocketStream, proxy: Proxy, destination: Destination) -> None:
    """Asks the proxy at the other end of `stream` to connect it to the destination."""
    authority = f"{destination.host}:{destination.port}"
    headers = [("Host", authority)]
    if proxy.authorization:
        headers.append(("Proxy-Authorization", proxy.authorization))
    request = httpcore.Request("CONNECT", _url(destination, authority), headers=[*headers])
    with _calling_httpcore():
        connection = httpcore.AsyncHTTP11Connection(request.url.origin, stream)
        response = await connection.handle_async_request(request)
    if not 200 <= response.status < 300:
        raise Unreachable(f"The proxy refused the tunnel with status {response.status}.")
    stream.finish_answer()


def _url(destination: Destination, target: str) -> httpcore.URL:
    return httpcore.URL(
        scheme=destination.scheme, host=destination.host, port=destination.port, target=target
    )


@contextmanager
def _calling_httpcore() -> Iterator[None]:
    """Mutes httpcore's log, and turns its errors, which quote the answer, into a bare ConnectionError."""
    muted = _sending.set(True)
    try:
        yield
    except httpcore.ProtocolError:
        raise ConnectionError from None
    finally:
        _sending.reset(muted)
