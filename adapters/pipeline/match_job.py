"""The match job: it takes batches for as long as there are any, then lingers in case more come."""

import asyncio
import time
from collections.abc import Callable

from rowcast.adapters.flows.cancellation import wake_cancelled_runs
from rowcast.adapters.pipeline.lease import wake_subscribers
from rowcast.adapters.pipeline.matcher import match_batch
from rowcast.adapters.pipeline.rematcher import rematch_batch
from rowcast.adapters.pipeline.route_cache import RouteCache
from rowcast.adapters.postgres.database import Connection, fetch_value
from rowcast.adapters.postgres.queries import load_queries

QUERIES = load_queries("scheduling")
# While the matcher lingers, writers don't notify, which spares them a server-wide lock.
LINGER_SECONDS = 0.1
POLL_SECONDS = 0.01


async def what_to_match(connection: Connection) -> tuple[bool, bool]:
    """Whether there is work in the inbox, and in the log."""
    ((in_inbox, in_log),) = await (await connection.execute(QUERIES["what_to_match"])).fetchall()
    return in_inbox, in_log


async def run_match_job(
    connection: Connection, routes: RouteCache, should_stop: Callable[[], bool], *, linger: bool, hold: bool
) -> None:
    """Needs a direct connection: its session lock tells the doorbell that a matcher is awake."""
    if not await fetch_value(connection, QUERIES["become_matcher"]):
        return
    try:
        worked_at = time.monotonic()
        while not should_stop():
            looked_at = time.monotonic()
            in_inbox, in_log = await what_to_match(connection)
            owed = await rematch_batch(connection, routes) if in_log else set()
            batch = await match_batch(connection, routes) if in_inbox else None
            if batch:
                owed.update(delivery.subscriber_id for delivery in batch.deliveries)
            if not hold:
                await wake_subscribers(connection, owed)
            if batch:
                await wake_cancelled_runs(connection, batch.events)
            if in_inbox or in_log:
                worked_at = time.monotonic()
            elif not linger or looked_at - worked_at > LINGER_SECONDS:
                return
            await asyncio.sleep(max(0, looked_at + POLL_SECONDS - time.monotonic()))
    finally:
        if not connection.broken:
            await connection.execute(QUERIES["resign_as_matcher"])
