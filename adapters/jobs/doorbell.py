"""The elected listener: it queues a match job when writers ring, and wakes deliveries as they fall due.

Committing a NOTIFY takes a server-wide lock, so a writer rings only if it can't get the doorbell's shared
lock. The listener holds that lock exclusively while it sleeps, and can get it only when no silent writer
is in flight.
"""

import asyncio
import logging
import time

from rowcast.adapters.jobs.job_queue import connect_directly
from rowcast.adapters.matching.match_job import what_to_match
from rowcast.adapters.postgres.database import Connection, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.settings import Settings

logger = logging.getLogger(__name__)
QUERIES = load_queries("scheduling")
AWAKE_POLL_SECONDS = 0.02
# Also the slow poll that backs the doorbell up.
TICK_SECONDS = 1.0


async def answer_doorbell(settings: Settings) -> None:
    """Runs until it is cancelled or loses its connection."""
    async with await connect_directly(settings) as connection:
        while not await fetch_value(connection, QUERIES["stand_for_election"]):  # noqa: ASYNC110
            await asyncio.sleep(TICK_SECONDS)
        logger.debug("Elected as the listener")
        await connection.execute(QUERIES["listen_for_writes"])
        while True:
            await wake_due_subscribers(connection, settings)
            next_tick = time.monotonic() + TICK_SECONDS
            while time.monotonic() < next_tick:
                await _watch_inbox(connection, next_tick)


async def wake_due_subscribers(connection: Connection, settings: Settings) -> set[str]:
    """Gives the queues that have due deliveries."""
    await connection.execute(QUERIES["abandon_orphans"])
    if settings.hold:
        return set()
    return {queue for (queue,) in await (await connection.execute(QUERIES["wake_all"])).fetchall()}


async def _watch_inbox(connection: Connection, until: float) -> None:
    if not await fetch_value(connection, QUERIES["matcher_is_running"]):
        can_sleep = await fetch_value(connection, QUERIES["try_to_sleep"])
        # A statement of its own, after the lock: only then does it see what the last silent writer committed.
        has_work = any(await what_to_match(connection))
        if can_sleep:
            has_work = has_work or await _hear_ring(connection, until - time.monotonic())
            await connection.execute(QUERIES["wake_up"])
        if has_work:
            await connection.execute(QUERIES["defer_match"])
        elif can_sleep:
            return
    await asyncio.sleep(AWAKE_POLL_SECONDS)


async def _hear_ring(connection: Connection, seconds: float) -> bool:
    return bool([ring async for ring in connection.notifies(timeout=max(0.0, seconds), stop_after=1)])
