"""Wakes waiting runs when the matcher has logged an event that cancels them.

This only makes a cancellation prompt. Each run reads the log itself, when its wait begins, when it is woken
and when its time is up, so a wake-up that is lost or needless changes no result.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Sequence

import msgspec
import psycopg

from rowcast.adapters.delivering.waking import wake_subscribers
from rowcast.adapters.postgres.database import Connection
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.events.event import LoggedEvent
from rowcast.core.flows import CancelOn
from rowcast.core.flows.cancelling import compile_cancel_on, watch_key, watch_prefix

logger = logging.getLogger(__name__)
QUERIES = load_queries("runs")
# The seconds to wait before each try at waking a run, which is locked for a moment whenever it is saved.
_PAUSES = (0, 0.005, 0.02, 0.05, 0.15)


async def wake_cancelled_runs(connection: Connection, events: Sequence[LoggedEvent]) -> None:
    """Call this after the events commit. A wait that begins too late for it then finds them itself."""
    try:
        if events and (ids := await _cancelled_runs(connection, events)):
            await _wake(connection, ids)
    except Exception as error:
        if isinstance(error, psycopg.Error) and connection.closed:
            raise
        logger.warning("Cancelled runs will end when their waits do", extra={"error": type(error).__name__})


async def _wake(connection: Connection, ids: list[str]) -> None:
    for pause in _PAUSES:
        await asyncio.sleep(pause)
        ((subscribers, ids),) = await (
            await connection.execute(QUERIES["wake_runs"], {"ids": ids})
        ).fetchall()
        await wake_subscribers(connection, subscribers)
        if not ids:
            return
    logger.warning("Cancelled runs were locked, and will end when their waits do", extra={"count": len(ids)})


async def _cancelled_runs(connection: Connection, events: Sequence[LoggedEvent]) -> list[str]:
    kinds = {watch_prefix(*kind): kind for kind in {(event.store_id, event.resource) for event in events}}
    cursor = await connection.execute(QUERIES["watched_prefixes"], {"prefixes": list(kinds)})
    watched = {kinds[prefix]: prefix for (prefix,) in await cursor.fetchall()}
    if not watched:
        return []

    by_key = defaultdict(list)
    for event in events:
        if prefix := watched.get((event.store_id, event.resource)):
            by_key[watch_key(prefix, event.resource_id)].append(event)
    cursor = await connection.execute(QUERIES["watching_runs"], {"keys": ",".join(by_key)})
    cancelled = []
    for source, runs in await cursor.fetchall():
        cancels = compile_cancel_on(msgspec.convert(source, CancelOn))
        hit = {key for key in set(runs.values()) if any(map(cancels, by_key[key]))}
        cancelled += [id for id, key in runs.items() if key in hit]
    return cancelled
