"""Wakes the streams and long polls that wait for new events. They all share one LISTEN connection."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import TypeVar

import psycopg

from rowcast.adapters.postgres.database import Connection, connect, fetch_value
from rowcast.adapters.postgres.queries import load_queries

logger = logging.getLogger(__name__)
QUERIES = load_queries("log_watcher")
# How often to poll in case no notification comes, as behind a transaction pooler, and to try reconnecting.
POLL_SECONDS = 1.0
# One event can wake thousands of waiters. Only this many query at a time, so that they don't fill the
# pool's queue ahead of every other request.
LOOKS_AT_ONCE = 4

Found = TypeVar("Found")
# A store, and a bus topic or None for all of its events.
Channel = tuple[str, str | None]


class LogWatcher:
    def __init__(self, url: str) -> None:
        self._url = url
        self._waiters: defaultdict[Channel, set[asyncio.Event]] = defaultdict(set)
        self._turns = defaultdict[Channel, asyncio.Semaphore](lambda: asyncio.Semaphore(LOOKS_AT_ONCE))
        self._task: asyncio.Task[None] | None = None
        self.released = False

    async def wait_for(
        self,
        look: Callable[[], Awaitable[Found | None]],
        *,
        store_id: str,
        bus_topic: str | None = None,
        seconds: float,
    ) -> Found | None:
        """The first true result of `look`, which runs now and whenever the store (or its bus topic) has news.

        None once the time is up or the process is stopping.
        """
        deadline = asyncio.get_running_loop().time() + seconds
        channel = (store_id, bus_topic)

        async def look_in_turn() -> Found | None:
            async with self._turns[channel]:
                return await look()

        with self._registered(channel) as news:
            while not (found := await look_in_turn()):
                if self.released:
                    return None
                try:
                    async with asyncio.timeout_at(deadline):
                        await news.wait()
                except TimeoutError:
                    return None
                news.clear()
                if asyncio.get_running_loop().time() >= deadline:
                    return await look_in_turn() or None
            return found

    def release(self) -> None:
        """Ends every wait, now and from now on, so that none delays a shutdown."""
        self.released = True
        self._wake_all()

    async def close(self) -> None:
        self.release()
        if self._task:
            self._task.cancel()
            with suppress(asyncio.CancelledError):
                await self._task

    @contextmanager
    def _registered(self, channel: Channel) -> Iterator[asyncio.Event]:
        # Started on first use, as most commands never wait.
        if self._task is None and not self.released:
            self._task = asyncio.create_task(self._keep_listening())
        news = asyncio.Event()
        self._waiters[channel].add(news)
        try:
            yield news
        finally:
            self._waiters[channel].remove(news)
            if not self._waiters[channel]:
                del self._waiters[channel]
                self._turns.pop(channel, None)

    def _wake(self, channel: Channel) -> None:
        for news in self._waiters.get(channel, ()):
            news.set()

    def _wake_all(self) -> None:
        for channel in self._waiters:
            self._wake(channel)

    async def _keep_listening(self) -> None:
        reported = False
        while True:
            try:
                async with await connect(self._url) as connection:
                    await connection.execute(QUERIES["listen"])
                    reported = False
                    await self._follow(connection)
            except psycopg.Error as error:
                if not reported:
                    logger.warning(
                        "Polling for new events until LISTEN works again (%s)", type(error).__name__
                    )
                reported = True
            await asyncio.sleep(POLL_SECONDS)
            self._wake_all()

    async def _follow(self, connection: Connection) -> None:
        seen: str | None = None
        while True:
            if not self._waiters:
                seen = None
            elif seen is None:
                seen = await fetch_value(connection, QUERIES["head"])
                self._wake_all()
            else:
                cursor = await connection.execute(QUERIES["news"], {"after": seen})
                for store_id, bus_topic, last_id in await cursor.fetchall():
                    seen = max(seen, last_id)
                    self._wake((store_id, None))
                    self._wake((store_id, bus_topic))
            async for _ in connection.notifies(timeout=POLL_SECONDS, stop_after=1):
                pass


@asynccontextmanager
async def open_log_watcher(url: str) -> AsyncIterator[LogWatcher]:
    watcher = LogWatcher(url)
    try:
        yield watcher
    finally:
        await watcher.close()
