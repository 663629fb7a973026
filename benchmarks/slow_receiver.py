"""A receiver that takes 100 ms over each request, which nginx can't do without extra modules."""

import asyncio
import sys
import time
from typing import TextIO, cast

import httptools
import uvloop

DELAY_SECONDS = 0.1


class Connection(asyncio.Protocol):
    def __init__(self, log: TextIO) -> None:
        self._log = log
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
        asyncio.get_running_loop().call_later(DELAY_SECONDS, self._answer, self._id)

    def _answer(self, delivery_id: str) -> None:
        print(f"{time.time():.3f} {delivery_id}", file=self._log, flush=True)
        self._transport.write(b"HTTP/1.1 204 No Content\r\n\r\n")


async def serve(port: int, log: TextIO) -> None:
    server = await asyncio.get_running_loop().create_server(
        lambda: Connection(log), "127.0.0.1", port, backlog=4096
    )
    await server.serve_forever()


if __name__ == "__main__":
    uvloop.run(serve(int(sys.argv[1]), sys.stdout))
