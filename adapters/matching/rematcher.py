"""Goes over the log again for one subscriber, a batch at a time: to catch it up, or to replay a range."""

from datetime import datetime

import msgspec

from rowcast.adapters.matching.matcher import add_deliveries
from rowcast.adapters.matching.route_cache import RouteCache
from rowcast.adapters.postgres.database import Connection, fetch_one, fetch_value, indexed_transaction
from rowcast.adapters.postgres.event_rows import event_from, fetch_rows
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.events.ids import AFTER_ALL_IDS, BEFORE_ALL_IDS, rising_ids
from rowcast.core.routing.batch_plan import deliveries_for
from rowcast.core.routing.routes import Route, RouteSource, StoreRoutes

QUERIES = load_queries("rematching")
# More than the matcher appends in a batch, so that catching up gains on a busy log.
EVENTS_IN_A_BATCH = 3000


class _Stretch(msgspec.Struct):
    subscriber_id: str
    after_id: str
    id: int | None = None
    before_id: str = AFTER_ALL_IDS
    occurred_from: datetime | None = None
    occurred_before: datetime | None = None
    only_missing: bool = False
    log_through: str | None = None
    snapshot: str | None = None


async def rematch_batch(connection: Connection, routes: RouteCache) -> set[str]:
    """One step of a catch-up and one of a replay. Gives the subscribers that may have new deliveries."""
    async with indexed_transaction(connection):
        # With the log still, a subscriber that has reached its end can go live without a gap or a repeat.
        await connection.execute(load_queries("matching")["lock_log"])
        catch_up = await fetch_one(connection, _Stretch, QUERIES["next_catch_up"])
        if catch_up:
            await _catch_up(connection, routes, catch_up)
    async with indexed_transaction(connection):
        replay = await fetch_one(connection, _Stretch, QUERIES["next_replay"])
        if replay:
            await _replay(connection, routes, replay)
    await routes.disable_rejected(connection)
    return {stretch.subscriber_id for stretch in (catch_up, replay) if stretch}


async def _catch_up(connection: Connection, routes: RouteCache, stretch: _Stretch) -> None:
    source = await fetch_one(connection, RouteSource, QUERIES["route"], {"id": stretch.subscriber_id})
    if source and (route := routes.compile(source, stretch.after_id)):
        skip = ["pending", "delivered", "failed"]
        after_id = await _add_deliveries(connection, route, source.store_id, stretch, skip)
        await connection.execute(QUERIES["move_catch_up"], {"subscriber_id": route.id, "after_id": after_id})


async def _replay(connection: Connection, routes: RouteCache, stretch: _Stretch) -> None:
    after_id = None
    source = await fetch_one(connection, RouteSource, QUERIES["route"], {"id": stretch.subscriber_id})
    if source and (route := routes.compile(source, stretch.after_id)):
        # A replay reaches back before the subscriber began, and stands outside its order.
        route.start, route.ordered = None, False
        skip = ["pending", "delivered"] if stretch.only_missing else []
        after_id = await _add_deliveries(connection, route, source.store_id, stretch, skip)
    query = QUERIES["move_replay" if after_id else "end_replay"]
    await connection.execute(query, {"id": stretch.id, "after_id": after_id})


async def _add_deliveries(
    connection: Connection, route: Route, store_id: str | None, stretch: _Stretch, skip: list[str]
) -> str | None:
    """Gives the id to go on after, or None at the end of the stretch."""
    parameters = {**msgspec.structs.asdict(stretch), "store_id": store_id, "limit": EVENTS_IN_A_BATCH}
    seen = await fetch_rows(connection, QUERIES["seen_types"], parameters)
    wanted = [(store, type_) for store, type_ in seen if route.delivered_type(type_, is_row_change=True)]
    parameters |= {"store_ids": [store for store, _ in wanted], "types": [type_ for _, type_ in wanted]}
    event_ids = [
        event_id for (event_id,) in await fetch_rows(connection, QUERIES["next_event_ids"], parameters)
    ]

    rows = await fetch_rows(connection, QUERIES["candidates"], {**parameters, "ids": event_ids, "skip": skip})
    ids, routes = (
        rising_ids(BEFORE_ALL_IDS, await fetch_value(connection, QUERIES["clock"])),
        StoreRoutes([route]),
    )
    await add_deliveries(
        connection, [new for row in rows for new in deliveries_for(event_from(row), routes, ids)]
    )
    return event_ids[-1] if len(event_ids) == EVENTS_IN_A_BATCH else None
