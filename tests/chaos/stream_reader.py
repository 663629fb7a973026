"""A Redis stream in a receiver's place. Its server is killed and started again during a run."""

import asyncio
import contextlib
import time

import msgspec
import redis.asyncio

from tests.chaos.checker import Request
from tests.chaos.receivers import change_of
from tests.support.brokers import RedisServer

STREAM = "accounts"


class StreamReader:
    def __init__(self, folder):
        self.server = RedisServer(folder)
        self.requests = []
        self.accepted = set()

    @contextlib.asynccontextmanager
    async def listening(self):
        """Gives the subscription's target."""
        with self.server:
            following = asyncio.create_task(self._follow())
            try:
                yield {"kind": "redis", "connection": "main", "topic": STREAM}
            finally:
                following.cancel()

    async def crash(self):
        """Redis writes an entry to its file before it answers, so killing it loses none that it took."""
        await asyncio.to_thread(self.server.stop)
        await asyncio.to_thread(self.server.start)

    async def _follow(self):
        last_id = "0"
        async with redis.asyncio.Redis.from_url(self.server.url) as client:
            while True:
                try:
                    entries = await client.xrange(STREAM, f"({last_id}", count=1000)
                except redis.RedisError:
                    entries = []
                for entry_id, fields in entries:
                    last_id, event = entry_id.decode(), msgspec.json.decode(fields[b"body"])
                    change = change_of(event)
                    self.requests.append(
                        Request(change, fields[b"id"].decode(), event["id"], True, at=time.monotonic())
                    )
                    self.accepted.add(change)
                await asyncio.sleep(0 if entries else 0.05)
