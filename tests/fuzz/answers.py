"""Receivers' answers: the native sender must read any bytes as the default sender does."""

import asyncio
import atexit
from contextlib import suppress
from math import inf
from types import SimpleNamespace

from rowcast.adapters.http.httpcore_protocol import HttpcoreProtocol
from rowcast.adapters.http.native_protocol import NativeProtocol
from rowcast.adapters.http.socket_stream import SocketStream
from rowcast.adapters.http.transport import Destination, OutgoingRequest, PartialAnswer
from rowcast.core.webhooks.answers import KEPT_BODY_BYTES
from rowcast.core.webhooks.urls import parse_url

EXAMPLES = [
    "HTTP/1.1 204 No Content\r\n\r\n",
    "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nConnection: keep-alive\r\n\r\nok",
    "HTTP/1.1 429 Slow down\r\nRetry-After: 120\r\nContent-Length: 0\r\n\r\n",
    "HTTP/1.1 500 Oops\r\nTransfer-Encoding: chunked\r\n\r\n2;x=y\r\nno\r\n1\r\n!\r\n0\r\nA: b\r\n\r\n",
    "HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 201 \r\nContent-Length: 1\r\n\r\na",
    "HTTP/1.0 503\nRetry-After: Fri, 31 Dec 2027\n 23:59:59 GMT\n\nuntil the close",
]
FRAGMENTS = [
    *"\r\n\t :;,0129af",
    *("\r\n", "\r\n\r\n", "\r\n ", "HTTP/1.1 ", "101", "304", "chunked", "gzip, ", "0\r\n\r\n"),
    *("Content-Length: 3\r\n", "Transfer-Encoding: chunked\r\n", "Transfer-Encoding: identity\r\n"),
    *("Retry-After: 1\r\n", "Connection: close\r\n", "Connection: upgrade\r\nUpgrade: x\r\n"),
]
DESTINATION = Destination("http", "hooks.test", 80, "127.0.0.1")
REQUEST = OutgoingRequest(parse_url("http://hooks.test/"), {}, b"", inf)
# One loop serves all inputs, as making one takes longer than parsing an answer.
LOOP = asyncio.new_event_loop()
atexit.register(LOOP.close)


class RecordedStream(SocketStream):
    """A connection whose peer has sent `received` and closed. It is read in pieces of `piece` bytes."""

    def __init__(self, received, piece):
        super().__init__()
        self.piece, self.sent = piece, []
        self.connection_made(SimpleNamespace(is_closing=lambda: False, write=self.sent.append))
        self.data_received(received)
        self.connection_lost(None)

    async def read(self, max_bytes, timeout=None):
        # A split status line goes straight to httpcore, so most inputs keep theirs whole.
        if self.bytes_read == 0 and self.piece % 5:
            return await super().read(self.received.find(b"\n") + self.piece + 1)
        return await super().read(self.piece)


async def read_with(protocol, received, piece):
    stream, answer = RecordedStream(received, piece), PartialAnswer()
    with suppress(ConnectionError):
        await protocol(stream, DESTINATION).exchange(REQUEST, answer)
    assert len(stream.sent) == 1
    # The sender uses nothing of an answer that has no status.
    return answer if answer.status else None


async def compare(received):
    expected = await read_with(HttpcoreProtocol, received, len(received) + 1)
    for piece in (len(received) + 1, 7 + len(received) % 20):
        found = await read_with(NativeProtocol, received, piece)
        assert found == expected, (found, expected)
    if expected:
        assert 200 <= expected.status <= 999
        assert len(expected.body) <= KEPT_BODY_BYTES
    return expected is not None


def check(text: str) -> bool:
    return LOOP.run_until_complete(compare(text.encode("latin-1", errors="replace")))
