"""Removes one resource from everything that Rowcast keeps."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import psycopg

from rowcast.adapters.postgres.database import Connection, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context, operation
from rowcast.core import exact_json
from rowcast.core.errors import Conflict, NotFound
from rowcast.core.events.topics import any_topic_matches

QUERIES = load_queries("erase")


@dataclass(frozen=True)
class Erasure:
    # How many rows were removed, by their kind, such as "pending deliveries".
    removed: dict[str, int]
    # The stores in which a resource of the same name and id still has events.
    other_stores: list[str]
    # The projections that may hold a copy of the resource, and will not be told of its erasure.
    untold_projections: list[str]


@operation("events:write", operator=True)
async def erase(context: Context, resource: str, resource_id: str, store_id: str) -> Erasure:
    """Removes the resource's events and all that came of them, and records `<resource>.erased`.

    The store is an argument of its own, because a context needs a store that exists, and a new store is
    created only when its first event is matched.
    """
    target = {"store_id": store_id, "resource": resource, "resource_id": resource_id}
    async with context.connection() as connection:
        spellings = await _spellings(connection, target)
        target["resource_id"] = spellings[0]
        removed: Counter[str] = Counter()
        untold: set[str] = set()
        try:
            async with context.bound_to(connection).transaction():
                await connection.execute(QUERIES["keep_the_matcher_out"])
                for spelling in spellings:
                    selection: dict[str, Any] = {**target, "resource_id": spelling}
                    selection["event_ids"] = await fetch_value(connection, QUERIES["event_ids"], selection)
                    selection["event_ids"] += await fetch_value(
                        connection, QUERIES["public_event_ids"], selection
                    )
                    untold.update(await _untold_projections(connection, selection))
                    removed.update(await _remove(connection, selection))
                if not any(removed.values()):
                    await _refuse_unknown_names(connection, target)
                await connection.execute(QUERIES["record_erasure"], target)
        except (psycopg.errors.LockNotAvailable, psycopg.errors.DeadlockDetected):
            raise Conflict("A worker is holding what has to go. Nothing was erased: try again.") from None
        other_stores = await fetch_value(connection, QUERIES["other_stores"], target)
        return Erasure(dict(removed), other_stores, sorted(untold))


async def _spellings(connection: Connection, target: dict[str, str]) -> list[str]:
    """The ids to erase, starting with the one that the row's own events have.

    `emit` and `publish` keep a composite key as given, so it is also erased as typed and without spaces.
    """
    typed = target["resource_id"]
    recorded = await fetch_value(connection, QUERIES["recorded_id"], target)
    # The extra space is removed only from a composite key.
    padded = {**target, "resource_id": f"{recorded} "}
    if await fetch_value(connection, QUERIES["recorded_id"], padded) != recorded:
        return [recorded]
    return list(dict.fromkeys([recorded, typed, exact_json.encode(exact_json.decode(recorded)).decode()]))


async def _untold_projections(connection: Connection, selection: dict[str, Any]) -> list[str]:
    cursor = await connection.execute(QUERIES["projections_that_may_hold_it"], selection)
    return [
        name
        for name, topics, types in await cursor.fetchall()
        if any(any_topic_matches(topics, type) for type in types)
        and not any_topic_matches(topics, f"{selection['resource']}.erased")
    ]


async def _remove(connection: Connection, selection: dict[str, Any]) -> dict[str, int]:
    await connection.execute(QUERIES["hold_dead_letters"], selection)
    await connection.execute(QUERIES["note_gaps"], selection)
    return {
        name.removeprefix("erase_").replace("_", " "): (await connection.execute(query, selection)).rowcount
        for name, query in QUERIES.items()
        if name.startswith("erase_")
    }


async def _refuse_unknown_names(connection: Connection, target: dict[str, str]) -> None:
    """Catches a mistyped store or resource. An unknown id passes, as its events may only have expired."""
    if not await fetch_value(connection, QUERIES["store_is_known"], target):
        raise NotFound(f"There is no store {target['store_id']!r}.", field="store")
    if not await fetch_value(connection, QUERIES["resource_is_known"], target):
        raise NotFound(
            f"There is no resource {target['resource']!r}. Give the first part of its events' type, "
            "such as order for order.created.",
            field="resource",
        )
