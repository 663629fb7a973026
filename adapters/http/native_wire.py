"""The wire of `rowcast[fast]`: a request is one formatted string, and llhttp parses the answer."""

from httptools import HttpParserError, HttpParserUpgrade, HttpResponseParser

from rowcast.adapters.http.streams import Stream
from rowcast.adapters.http.transport import MAX_READ_BYTES, Hop, Reply, Request


class NativeWire:
    def __init__(self, stream: Stream, hop: Hop) -> None:
        self._stream = stream
        self._parser = HttpResponseParser(self)
        # Hand-written receivers end lines with a bare line feed, and httpcore takes that too.
        self._parser.set_dangerous_leniencies(lenient_optional_cr_before_lf=True)
        self._reply = Reply()
        self._has_status_line = False
        self._complete = False
        self._keep = False

    async def exchange(self, request: Request, reply: Reply) -> bool:
        # Nothing here can hold a line break: the URL is percent-encoded, and the headers are `sendable`.
        url, body = request.url, request.body
        start = f"POST {url.path}{url.query} HTTP/1.1\r\nHost: {url.authority}\r\nContent-Length: {len(body)}"
        head = "\r\n".join([start, *map(": ".join, request.headers.items()), "\r\n"])
        self._reply, self._complete = reply, False
        await self._stream.write(head.encode() + body)
        while not self._complete:
            data = await self._stream.read(MAX_READ_BYTES)
            if not data:
                raise ConnectionError
            try:
                self._parser.feed_data(data)
            except (HttpParserError, HttpParserUpgrade):
                # A status stands even if a later header, such as a repeated length, stops the parser.
                if self._has_status_line:
                    self.on_headers_complete()
                raise ConnectionError from None
        return self._keep

    def on_message_begin(self) -> None:
        if self._complete:
            # Stops the parser: these bytes answer no request.
            raise ConnectionError

    def on_header(self, name: bytes, value: bytes) -> None:
        self._has_status_line = True
        self._reply.on_header(name, value)

    def on_headers_complete(self) -> None:
        # A 1xx is followed by the real answer.
        if (status := self._parser.get_status_code()) >= 200:
            self._reply.status = status

    def on_body(self, chunk: bytes) -> None:
        self._reply.on_body(chunk)

    def on_message_complete(self) -> None:
        self._complete = self._reply.status is not None
        self._has_status_line = False
        self._keep = self._parser.should_keep_alive()
