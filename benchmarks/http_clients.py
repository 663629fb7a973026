"""Compares Rowcast's connection pool with `httpx.AsyncClient`, with no database involved.

Run it with `.venv/bin/python -m benchmarks.http_clients`. docs/outbound.md quotes the result.
"""

import asyncio
import statistics
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Literal

import httpx
import uvloop

from benchmarks.receivers import open_nginx
from rowcast.adapters.http import open_sender
from rowcast.core.settings import Settings

CONCURRENCY = 32
ROUNDS = 3
SECONDS = 1.0
BODY = b"x" * 1024
HEADERS = {"Content-Type": "application/json", "webhook-id": "dlv_1"}

# Posts once on behalf of the numbered task, and gives the status.
Post = Callable[[int], Awaitable[int | None]]


@asynccontextmanager
async def rowcast_sender(kind: Literal["httpx", "native"], url: str) -> AsyncIterator[Post]:
    async with open_sender(Settings(sender=kind, allow_targets=("127.0.0.1",))) as sender:

        async def post(task: int) -> int | None:
            return (await sender.post(url, HEADERS, BODY, 10)).status

        yield post


@asynccontextmanager
async def httpx_clients(count: int, url: str) -> AsyncIterator[Post]:
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=None)
    tls = httpx.create_ssl_context(trust_env=False)
    async with AsyncExitStack() as stack:
        clients = [
            await stack.enter_async_context(httpx.AsyncClient(limits=limits, verify=tls, trust_env=False))
            for _ in range(count)
        ]

        async def post(task: int) -> int:
            return (await clients[task % count].post(url, headers=HEADERS, content=BODY)).status_code

        yield post


CONTENDERS: dict[str, Callable[[str], AbstractAsyncContextManager[Post]]] = {
    "Rowcast, default sender": partial(rowcast_sender, "httpx"),
    "Rowcast, native sender": partial(rowcast_sender, "native"),
    **{f"httpx.AsyncClient x {count}": partial(httpx_clients, count) for count in (1, 4, CONCURRENCY)},
}


async def requests_per_second(post: Post, seconds: float) -> float:
    async def keep_posting(task: int) -> int:
        sent = 0
        while time.monotonic() < started + seconds:
            if (status := await post(task)) != 204:
                raise RuntimeError(f"The receiver answered {status}.")
            sent += 1
        return sent

    started = time.monotonic()
    counts = await asyncio.gather(*map(keep_posting, range(CONCURRENCY)))
    return sum(counts) / (time.monotonic() - started)


async def compare(url: str) -> None:
    rates: dict[str, list[float]] = {name: [] for name in CONTENDERS}
    for _ in range(ROUNDS):
        for name, open_contender in CONTENDERS.items():
            async with open_contender(url) as post:
                # A short run first, which opens the connections.
                await requests_per_second(post, SECONDS / 10)
                rates[name].append(await requests_per_second(post, SECONDS))
    for name, measured in rates.items():
        print(f"{name:26} {statistics.median(measured):7,.0f} requests a second")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, open_nginx(Path(folder)) as (receiver, _):
        uvloop.run(compare(receiver.urls[0]))
