"""Removes what has outlived its setting, in transactions small enough to go unnoticed."""

import time
from collections import deque
from dataclasses import dataclass
from datetime import datetime, timedelta

from rowcast.adapters.postgres.database import (
    Connection,
    Database,
    fetch_all,
    fetch_value,
    indexed_transaction,
)
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.events.event import LONGEST_HOLD
from rowcast.core.events.ids import BEFORE_ALL_IDS, lowest_id_at
from rowcast.core.settings import Settings

STEP = 1000
# The time limit for removing events, and again for deliveries, so that a run ends before the next begins.
SECONDS_FOR_A_KIND = 240

_QUERIES = load_queries("retention")
_PUBLIC_QUERIES = _QUERIES | load_queries("public_retention")


@dataclass(frozen=True)
class _ExpiredEvent:
    id: str
    # The pending deliveries and projections that still need the event, but may delay its removal no longer.
    deliveries: list[str]
    projections: list[str]


async def run_retention(database: Database, settings: Settings) -> None:
    async with database.connection() as connection:
        now: datetime = await fetch_value(connection, _QUERIES["now"])
        events_before = None
        if settings.event_retention_days is not None:
            events_before = now - timedelta(days=settings.event_retention_days)
            await _expire_events(connection, events_before)
        deliveries_before = now - timedelta(days=settings.delivery_retention_days)
        await _expire_deliveries(connection, deliveries_before)
        await _sweep(connection, events_before, deliveries_before)


async def _expire_events(connection: Connection, before: datetime) -> None:
    deadline = time.monotonic() + SECONDS_FOR_A_KIND
    # Stores take turns, so that a large one can't use up the run. So do a store's two logs.
    stores: deque[tuple[str, bool]] = deque()
    for is_public, queries in ((False, _QUERIES), (True, _PUBLIC_QUERIES)):
        cursor = await connection.execute(queries["stores_with_old_events"], {"before": lowest_id_at(before)})
        stores += [(store_id, is_public) for (store_id,) in await cursor.fetchall()]
    while stores and time.monotonic() < deadline:
        store_id, is_public = stores.popleft()
        if await expire_oldest_events(connection, store_id, before, is_public=is_public) == STEP:
            stores.append((store_id, is_public))


async def expire_oldest_events(
    connection: Connection, store_id: str, before: datetime, *, is_public: bool = False
) -> int:
    """One step. Gives the number of events that it removed."""
    queries = _PUBLIC_QUERIES if is_public else _QUERIES
    async with indexed_transaction(connection):
        selection = {
            "store_id": store_id,
            "after": await fetch_value(connection, queries["lock_store"], {"store_id": store_id}),
            "before": lowest_id_at(before),
            "held_from": lowest_id_at(before - LONGEST_HOLD),
            "step": STEP,
        }
        events = await fetch_all(connection, _ExpiredEvent, queries["next_expired_events"], selection)
        if not events:
            return 0
        ids = [event.id for event in events]
        await connection.execute(
            queries["delete_events"], {"store_id": store_id, "ids": ids, "last_id": ids[-1]}
        )
        # After the deletion, so that these dead letters stay to show what was lost.
        if deliveries := [delivery for event in events for delivery in event.deliveries]:
            await connection.execute(_QUERIES["fail_deliveries"], {"ids": deliveries})
        if projections := {name for event in events for name in event.projections}:
            await connection.execute(_QUERIES["stop_projections"], {"names": list(projections)})
        return len(events)


async def _expire_deliveries(connection: Connection, before: datetime) -> None:
    deadline = time.monotonic() + SECONDS_FOR_A_KIND
    selection = {"before": lowest_id_at(before), "finished_before": before, "step": STEP}
    after: str | None = BEFORE_ALL_IDS
    while after and time.monotonic() < deadline:
        async with indexed_transaction(connection):
            after = await fetch_value(
                connection, _QUERIES["expire_deliveries"], {**selection, "after": after}
            )


async def _sweep(connection: Connection, events_before: datetime | None, deliveries_before: datetime) -> None:
    limits = {"events_before": events_before, "deliveries_before": deliveries_before, "step": STEP}
    for name, query in _QUERIES.items():
        more = name.startswith("sweep_")
        while more:
            async with indexed_transaction(connection):
                more = (await connection.execute(query, limits)).rowcount >= STEP
