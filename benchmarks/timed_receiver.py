"""A receiver that logs arrivals to the microsecond and can delay its answers. nginx does neither."""

import asyncio
import sys
import time
from typing import cast

import httptools
import uvloop

from rowcast.adapters.open_files import raise_open_file_limit


class Connection(asyncio.Protocol):
    def __init__(self, delay: float) -> None:
        self._delay = delay
        self._parser = httptools.HttpRequestParser(self)
        self._id = ""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._parser.feed_data(data)

    def on_header(self, name: bytes, value: bytes) -> None:
        if name.lower() == b"webhook-id":
            self._id = value.decode()

    def on_message_complete(self) -> None:
        print(f"{time.time():.6f} {self._id}", flush=True)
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
