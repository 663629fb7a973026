"""HTTP/1.1 for the native sender: a request is one formatted string, and httptools parses the answer.

httptools and httpcore accept different kinds of odd answer, such as folded headers. So that both senders
give the same result, this one parses only ordinary answers and hands any other to httpcore.
"""

import re

from httptools import HttpParserError, HttpParserUpgrade, HttpResponseParser

from rowcast.adapters.http.httpcore_protocol import HttpcoreProtocol
from rowcast.adapters.http.socket_stream import SocketStream
from rowcast.adapters.http.transport import MAX_READ_BYTES, Destination, OutgoingRequest, PartialAnswer

# httptools would also accept RTSP, blank lines before the status, and control characters in the reason.
_ORDINARY_STATUS_LINE = re.compile(rb"HTTP/1\.[01] \d{3}(?: [ -~]*)?\r\n")


class _StopParsing(Exception):
    """Raised in one of the parser's callbacks, which makes `feed_data` raise HttpParserError."""


class NativeProtocol:
    def __init__(self, stream: SocketStream, destination: Destination) -> None:
        self._stream = stream
        self._destination = destination
        self._parser = HttpResponseParser(self)
        self._answer = PartialAnswer()
        self._is_chunked = False
        self._is_complete = False
        self._is_reusable = False

    async def exchange(self, request: OutgoingRequest, answer: PartialAnswer) -> bool:
        # Nothing here can hold a line break: the URL is percent-encoded, and the headers are `sendable`.
        url, body = request.url, request.body
        start = (
            f"{request.method} {url.path}{url.query} HTTP/1.1\r\n"
            f"Host: {url.authority}\r\nContent-Length: {len(body)}"
        )
        head = "\r\n".join([start, *map(": ".join, request.headers.items()), "\r\n"])
        self._answer, self._is_chunked, self._is_complete = answer, False, False
        await self._stream.write(head.encode() + body)
        data = await self._stream.read(MAX_READ_BYTES)
        if not _ORDINARY_STATUS_LINE.match(data):
            return await self._parse_with_httpcore(request, answer)
        while data:
            try:
                self._parser.feed_data(data)
            except (HttpParserError, HttpParserUpgrade):
                return False if self._is_complete else await self._parse_with_httpcore(request, answer)
            if self._is_complete:
                return self._is_reusable
            data = await self._stream.read(MAX_READ_BYTES)
        raise ConnectionError

    async def _parse_with_httpcore(self, request: OutgoingRequest, answer: PartialAnswer) -> bool:
        # A parser can't be used again after an error.
        self._parser = HttpResponseParser(self)
        answer.status, answer.retry_after, answer.body = None, None, b""
        self._stream.replay()
        return await HttpcoreProtocol(self._stream, self._destination).exchange(request, answer)

    def on_message_begin(self) -> None:
        # More bytes follow the answer, though nothing more was asked.
        if self._is_complete:
            raise _StopParsing

    def on_header(self, name: bytes, value: bytes) -> None:
        name = name.lower()
        # Once there is a status, these are trailers, which httpcore ignores.
        if name == b"retry-after" and self._answer.status is None:
            self._answer.set_retry_after(value)
        elif name == b"transfer-encoding":
            if value != b"chunked" or self._is_chunked:
                raise _StopParsing
            self._is_chunked = True

    def on_headers_complete(self) -> None:
        if (status := self._parser.get_status_code()) < 200:
            raise _StopParsing
        self._answer.status = status

    def on_body(self, chunk: bytes) -> None:
        self._answer.add_body(chunk)

    def on_message_complete(self) -> None:
        self._is_complete = True
        self._is_reusable = self._parser.should_keep_alive()
