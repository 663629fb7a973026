"""A receiver that logs arrivals to the microsecond and can delay its answers. nginx does neither.

A request is logged by its `webhook-id`, and a batch by the id of each of its events.
"""

import asyncio
import sys
import time
from typing import cast

import httptools
import msgspec
import uvloop

from rowcast.adapters.open_files import raise_open_file_limit


class Envelope(msgspec.Struct):
    id: str


class Connection(asyncio.Protocol):
    def __init__(self, delay: float) -> None:
        self._delay = delay
        self._parser = httptools.HttpRequestParser(self)
        self._id = ""
        self._body = bytearray()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._parser.feed_data(data)

    def on_header(self, name: bytes, value: bytes) -> None:
        if name.lower() == b"webhook-id":
            self._id = value.decode()

    def on_body(self, part: bytes) -> None:
        self._body += part

    def on_message_complete(self) -> None:
        now, ids = time.time(), [self._id]
        if self._body.startswith(b"["):
            ids = [envelope.id for envelope in msgspec.json.decode(self._body, type=list[Envelope])]
        self._body.clear()
        print("\n".join(f"{now:.6f} {id}" for id in ids), flush=True)
        asyncio.get_running_loop().call_later(self._delay, self._answer)

    def _answer(self) -> None:
        if not self._transport.is_closing():
            self._transport.write(b"HTTP/1.1 204 No Content\r\n\r\n")


async def serve(delay: float, port_count: int) -> None:
    """Its first line names the ports."""
    loop = asyncio.get_running_loop()
    servers = [
        await loop.create_server(lambda: Connection(delay), "127.0.0.1", 0, backlog=4096)
        for _ in range(port_count)
    ]
    print(*(server.sockets[0].getsockname()[1] for server in servers), flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    raise_open_file_limit()
    uvloop.run(serve(float(sys.argv[1]), int(sys.argv[2])))
