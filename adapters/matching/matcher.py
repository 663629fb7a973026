"""Moves one batch from the inbox into the log, and adds the deliveries that it owes, in one transaction."""

import time
from collections.abc import Sequence

import msgspec

from rowcast.adapters.delivering.deliver_job import DeliverJob
from rowcast.adapters.delivering.waking import wake_subscribers
from rowcast.adapters.matching.inbox_index import InboxIndex, array_literal
from rowcast.adapters.matching.public_log import append_public_events, find_waiting_stores, queue_for_lookup
from rowcast.adapters.matching.route_cache import RouteCache
from rowcast.adapters.postgres.database import Connection, speaks_unicode
from rowcast.adapters.postgres.event_rows import event_from, fetch_rows
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.events.event import LoggedEvent
from rowcast.core.events.ids import fresh_ids, rising_ids
from rowcast.core.routing.batch_plan import BatchPlan, NewDelivery
from rowcast.core.routing.fair_batch import FairBatch
from rowcast.core.routing.public_plan import PublicPlan

QUERIES = load_queries("matching")
# The log's head lists the stores that still have rows in the inbox, unless there are more than this.
_MOST_LAGGING_LISTED = 100
# After waiting this long for another worker's batch, it is worth looking for quiet stores' rows again.
_STALE_SCAN_SECONDS = 0.05


async def match_batch(
    connection: Connection, index: InboxIndex, routes: RouteCache, delivering: DeliverJob
) -> list[LoggedEvent]:
    """Gives the events that it logged. After an exception the connection must be closed, to roll back."""
    asked_at = time.monotonic()
    await connection.execute(QUERIES["begin_batch"])
    if time.monotonic() - asked_at > _STALE_SCAN_SECONDS:
        await index.refresh(connection)
    # The routes are read after the scan, so they include every start and pause that came before its rows.
    head = await routes.read_changes(connection)
    batch, rows = await _read_batch(connection, index)
    if batch is None:
        await connection.commit()
        return []
    store_ids = {event.store_id for event, _ in rows.values()}
    await routes.load(connection, store_ids, head.last_id)
    aliases = await routes.aliases(connection)
    exposures = await routes.exposures(connection)
    waiting = await find_waiting_stores(connection, store_ids) if exposures else None

    event_ids, delivery_ids = rising_ids(head.last_id, head.now), fresh_ids(head.now)
    public = PublicPlan(event_ids, delivery_ids, routes.stores, exposures, waiting)
    plan = BatchPlan(event_ids, delivery_ids, aliases, routes.stores, public.add if exposures else None)
    batch.fill(plan, rows, time.thread_time)
    handover = delivering.plan_handover(plan.deliveries)
    if plan.events:
        lagging = batch.lagging_stores
        is_listed = index.complete_at is not None and len(lagging) <= _MOST_LAGGING_LISTED
        parameters = {
            "positions": array_literal(list(plan.ids)),
            "event_ids_by_position": ",".join(plan.ids.values()),
            "aliases": msgspec.json.encode(plan.alias_entries).decode(),
            "tallies": msgspec.json.encode(list(plan.tallies.values())).decode(),
            "last_id": plan.events[-1].id,
            "matched_until": index.complete_at if is_listed else None,
            "lagging_stores": lagging if is_listed else None,
        }
        await connection.execute(QUERIES["append_to_log"], parameters)
        await append_public_events(connection, public.published)
        await queue_for_lookup(connection, public.queued)
        await add_deliveries(connection, plan.deliveries)
        await wake_subscribers(connection, handover.left_over)
    await routes.disable_rejected(connection)
    await connection.commit()
    handover.complete()
    batch.finish()
    index.has_due_lookups |= bool(public.queued)
    return plan.events


async def _read_batch(
    connection: Connection, index: InboxIndex
) -> tuple[FairBatch | None, dict[int, tuple[LoggedEvent, bool]]]:
    """Passes over the rows that another process has matched since they were scanned."""
    while index.backlog.size:
        batch = FairBatch(index.backlog, index.backlog.choose())
        positions = {"positions": array_literal(batch.positions)}
        if not speaks_unicode(connection):
            await connection.execute(QUERIES["mend_unreadable_events"], positions)
        rows = {row[0]: row for row in await fetch_rows(connection, QUERIES["read_inbox"], positions)}
        if not batch.drop_if_mostly_gone(rows):
            return batch, {position: (event_from(row[2:]), bool(row[1])) for position, row in rows.items()}
    return None, {}


async def add_deliveries(connection: Connection, deliveries: Sequence[NewDelivery]) -> None:
    if not deliveries:
        return
    # Postgres reads a list for each column several times faster than an object for each row.
    parameters = {
        "ids": ",".join([new.id for new in deliveries]),
        "subscriber_ids": ",".join([new.route.id for new in deliveries]),
        "store_ids": msgspec.json.encode([new.event.store_id for new in deliveries]).decode(),
        "event_ids": ",".join([new.event.id for new in deliveries]),
        "event_types": msgspec.json.encode([new.event_type for new in deliveries]).decode(),
        "ordering_keys": ",".join([new.ordering_key or "" for new in deliveries]),
        "merge_waits": ",".join([str(new.merge_wait_ms or "") for new in deliveries]),
        "claimed_by": ",".join([str(new.claimed_by or "") for new in deliveries]),
    }
    await connection.execute(QUERIES["add_deliveries"], parameters)
