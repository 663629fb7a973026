"""Goes over the log again for one subscriber, a batch at a time: to catch it up, or to replay a range."""

from datetime import datetime
from time import thread_time

import msgspec

from rowcast.adapters.delivering.waking import wake_subscribers
from rowcast.adapters.matching.matcher import add_deliveries
from rowcast.adapters.matching.route_cache import RouteCache
from rowcast.adapters.postgres.database import Connection, fetch_one, fetch_value, indexed_transaction
from rowcast.adapters.postgres.event_rows import event_from, fetch_rows, public_event_from
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.events.ids import AFTER_ALL_IDS, fresh_ids
from rowcast.core.events.public import Origin
from rowcast.core.routing.batch_plan import NewDelivery, deliveries_for
from rowcast.core.routing.fair_batch import STORE_SECONDS
from rowcast.core.routing.routes import Route, RouteSource, StoreRoutes

QUERIES = load_queries("rematching")
PUBLIC_QUERIES = load_queries("public_rematching")
# More than the matcher appends in a batch, so that catching up gains on a busy log.
EVENTS_IN_A_BATCH = 3000


class _LogRange(msgspec.Struct):
    """What is left of a catch-up or a replay."""

    subscriber_id: str
    after_id: str
    period_id: int | None = None
    replay_id: int | None = None
    before_id: str = AFTER_ALL_IDS
    occurred_from: datetime | None = None
    occurred_before: datetime | None = None
    only_missing: bool = False
    log_through: str | None = None
    snapshot: str | None = None


async def rematch_batch(connection: Connection, routes: RouteCache) -> None:
    """One step of a catch-up and one of a replay."""
    async with indexed_transaction(connection):
        # While the log is locked, a subscriber that reaches its end can go live without a gap or a repeat.
        await connection.execute(load_queries("matching")["lock_log"])
        for find, move in (("next_ended_period", "move_ended_period"), ("next_catch_up", "move_catch_up")):
            todo = await fetch_one(connection, _LogRange, QUERIES[find])
            if todo and (route := await _route_of(connection, routes, todo)):
                _, after_id = await _add_deliveries(
                    connection, route, todo, ["pending", "delivered", "failed"]
                )
                await connection.execute(
                    QUERIES[move], {**msgspec.structs.asdict(todo), "after_id": after_id}
                )
    async with indexed_transaction(connection):
        if todo := await fetch_one(connection, _LogRange, QUERIES["next_replay"]):
            await _replay(connection, await _route_of(connection, routes, todo), todo)


async def _route_of(connection: Connection, routes: RouteCache, todo: _LogRange) -> Route | None:
    source = await fetch_one(connection, RouteSource, QUERIES["route"], msgspec.structs.asdict(todo))
    return routes.compile(source, todo.after_id) if source else None


async def _replay(connection: Connection, route: Route | None, todo: _LogRange) -> None:
    added: list[NewDelivery] = []
    after_id = None
    if route:
        # A replay reaches back before the subscriber began, and stands outside its order and its merging.
        route.start, route.ordered, route.coalesce_ms = None, False, None
        skip = ["pending", "delivered"] if todo.only_missing else []
        added, after_id = await _add_deliveries(connection, route, todo, skip)
    if added and todo.only_missing:
        replacements = {"ids": [new.id for new in added], "event_ids": [new.event.id for new in added]}
        await connection.execute(
            QUERIES["replace_dead_letters"], {**replacements, "subscriber_id": todo.subscriber_id}
        )
    progress = {"replay_id": todo.replay_id, "after_id": after_id, "queued": len(added)}
    await connection.execute(QUERIES["move_replay"], progress)


async def _add_deliveries(
    connection: Connection, route: Route, todo: _LogRange, skip: list[str]
) -> tuple[list[NewDelivery], str | None]:
    """Gives what it added, and the id to go on after, which is None at the end of the range."""
    parameters = {**msgspec.structs.asdict(todo), "store_id": route.store_id, "limit": EVENTS_IN_A_BATCH}
    queries = PUBLIC_QUERIES if route.is_public else QUERIES
    seen = await fetch_rows(connection, queries["seen_types"], parameters)
    wanted = [(store, type_) for store, type_ in seen if route.delivered_type(type_, is_row_change=True)]
    parameters |= {"store_ids": [store for store, _ in wanted], "types": [type_ for _, type_ in wanted]}
    event_ids = [
        event_id for (event_id,) in await fetch_rows(connection, queries["next_event_ids"], parameters)
    ]
    after_id = event_ids[-1] if len(event_ids) == EVENTS_IN_A_BATCH else None

    rows = await fetch_rows(connection, queries["candidates"], {**parameters, "ids": event_ids, "skip": skip})
    ids, routes = fresh_ids(await fetch_value(connection, QUERIES["clock"])), StoreRoutes([route])
    added: list[NewDelivery] = []
    deadline = thread_time() + STORE_SECONDS
    for row in rows:
        event, origin = (
            (public_event_from(row[0]), Origin(*row[1:])) if route.is_public else (event_from(row), None)
        )
        added += deliveries_for(event, routes, ids, origin=origin)
        # A costly filter must not keep the matcher from other stores.
        if thread_time() > deadline:
            after_id = event.id
            break
    await add_deliveries(connection, added)
    await wake_subscribers(connection, [route.id] if added else [])
    return added, after_id
