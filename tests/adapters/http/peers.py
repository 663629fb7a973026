"""Loopback servers that control every byte of their answers."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from rowcast.core.webhooks.answers import Answer


class SeenRequest(NamedTuple):
    line: str
    headers: dict  # with lower-case names
    body: bytes


def answer(status=200, body=b"", **headers):
    fields = {"content-length": len(body)} | {name.replace("_", "-"): text for name, text in headers.items()}
    lines = [f"HTTP/1.1 {status} Reason", *(f"{name}: {value}" for name, value in fields.items())]
    return "\r\n".join([*lines, "", ""]).encode() + body


def network_error(detail):
    return Answer(None, "network", detail=detail)


def resolve_to(*addresses):
    async def resolve(host):
        return addresses

    return resolve


async def hang_up(reader, writer):
    writer.close()


async def stall(reader, writer):
    await reader.read()


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


class Peer:
    """Meets each request with the next step of its script, and repeats the last.

    A step is the bytes to answer with, or `async step(reader, writer)`.
    """

    def __init__(self, *script):
        self.script = script or [answer()]
        self.requests = []
        self.connections = 0
        self.open = {}

    async def start(self, host="127.0.0.1", port=0, tls=None):
        self.server = await asyncio.start_server(self._serve, host, port, ssl=tls, backlog=1024)
        self.port = self.server.sockets[0].getsockname()[1]
        self.url = f"http://{host}:{self.port}/hook"
        return self

    def hang_up(self):
        for writer in self.open:
            writer.transport.abort()

    async def stop(self):
        self.server.close()
        self.hang_up()
        await asyncio.gather(*self.open.values())

    async def _serve(self, reader, writer):
        self.connections += 1
        self.open[writer] = asyncio.current_task()
        with suppress(OSError, asyncio.IncompleteReadError):
            while not writer.is_closing():
                line, *fields = (await reader.readuntil(b"\r\n\r\n")).decode().split("\r\n")[:-2]
                pairs = (field.split(":", 1) for field in fields)
                headers = {name.lower(): value.strip() for name, value in pairs}
                body = await reader.readexactly(int(headers.get("content-length", 0)))
                step = self.script[min(len(self.requests), len(self.script) - 1)]
                self.requests.append(SeenRequest(line, headers, body))
                if isinstance(step, bytes):
                    writer.write(step)
                else:
                    await step(reader, writer)
        writer.close()
        del self.open[writer]
