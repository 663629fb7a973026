"""Moves the inbox into the log, a batch in each transaction, and adds the deliveries that it owes."""

from collections.abc import Sequence
from datetime import datetime

import msgspec

from rowcast.adapters.matching.route_cache import RouteCache
from rowcast.adapters.postgres.database import Connection, fetch_all, speaks_unicode
from rowcast.adapters.postgres.event_rows import event_from, fetch_rows
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.events.ids import rising_ids
from rowcast.core.routing.batch_plan import BatchPlan, NewDelivery

QUERIES = load_queries("matching")
EVENTS_IN_A_BATCH = 2000
DELIVERIES_IN_A_BATCH = 10_000


class _Head(msgspec.Struct):
    last_id: str
    routing_version: int
    changed_stores: list[str | None]
    now: datetime


async def match_batch(connection: Connection, routes: RouteCache) -> BatchPlan:
    try:
        async with connection.transaction():
            # The inbox and the subscribers are read in one snapshot, so no event slips past a new subscriber.
            await connection.execute(QUERIES["begin_batch"])
            plan = await _plan_batch(connection, routes)
            if plan.events:
                await _save(connection, plan)
    except BaseException:
        # The cache has been told of a version that was never committed.
        routes.forget()
        raise
    await routes.disable_rejected(connection)
    return plan


async def _plan_batch(connection: Connection, routes: RouteCache) -> BatchPlan:
    (head,) = await fetch_all(connection, _Head, QUERIES["collect_routing_changes"])
    routes.note_changes(head.routing_version, head.changed_stores)
    if not speaks_unicode(connection):
        await connection.execute(QUERIES["mend_unreadable_events"], {"limit": EVENTS_IN_A_BATCH})
    rows = await fetch_rows(connection, QUERIES["read_inbox"], {"limit": EVENTS_IN_A_BATCH})
    events = [event_from(row[2:]) for row in rows]

    # An edited store is loaded even with no event for it, so that a bad filter is reported at once.
    store_ids = {event.store_id for event in events}.union(filter(None, head.changed_stores))
    if unloaded := store_ids - routes.stores.keys():
        await connection.execute(QUERIES["create_stores"], {"store_ids": list(unloaded)})
        await routes.load(connection, unloaded, head.last_id)

    plan = BatchPlan(rising_ids(head.last_id, head.now), await routes.aliases(connection), routes.stores)
    for (position, is_fault, *_), event in zip(rows, events, strict=True):
        plan.add(position, event, is_fault=bool(is_fault))
        if len(plan.deliveries) >= DELIVERIES_IN_A_BATCH:
            break
    return plan


async def _save(connection: Connection, plan: BatchPlan) -> None:
    parameters = {
        "positions": ",".join(map(str, plan.ids)),
        "ids": ",".join(plan.ids.values()),
        "aliases": msgspec.json.encode(plan.alias_entries).decode(),
        "tallies": msgspec.json.encode(list(plan.tallies.values())).decode(),
        "last_id": plan.events[-1].id,
    }
    await connection.execute(QUERIES["append_to_log"], parameters)
    await add_deliveries(connection, plan.deliveries)


async def add_deliveries(connection: Connection, deliveries: Sequence[NewDelivery]) -> None:
    if not deliveries:
        return
    # A list for each column: Postgres reads these several times faster than an object for each row.
    ids, subscriber_ids, store_ids, event_ids, types, keys = zip(
        *map(msgspec.structs.astuple, deliveries), strict=True
    )
    parameters = {
        "ids": ",".join(ids),
        "subscriber_ids": ",".join(subscriber_ids),
        "store_ids": msgspec.json.encode(store_ids).decode(),
        "event_ids": ",".join(event_ids),
        "event_types": msgspec.json.encode(types).decode(),
        "ordering_keys": ",".join([key or "" for key in keys]),
    }
    await connection.execute(QUERIES["add_deliveries"], parameters)
