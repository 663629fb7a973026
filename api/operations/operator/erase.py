"""Removes one resource from everything that Rowcast keeps."""

from dataclasses import dataclass

import psycopg

from rowcast.adapters.postgres.database import Connection, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context, operation
from rowcast.core.errors import Conflict, NotFound

QUERIES = load_queries("erase")


@dataclass(frozen=True)
class Erasure:
    # How many rows went, by what they were.
    removed: dict[str, int]
    # Where a resource of the same name and id still has events.
    other_stores: list[str]


@operation("events:write", operator=True)
async def erase(context: Context, resource: str, resource_id: str, store_id: str) -> Erasure:
    """Also cancels its pending deliveries, and records `<resource>.erased`.

    The store is not the context's, as one that so far only unmatched events name can't be entered.
    """
    target = {"store_id": store_id, "resource": resource, "resource_id": resource_id}
    async with context.connection() as connection:
        try:
            async with context.bound_to(connection).transaction():
                removed = await _remove(connection, target)
                if not any(removed.values()):
                    await _refuse_unknown_names(connection, target)
                await connection.execute(QUERIES["record_erasure"], target)
        except (psycopg.errors.LockNotAvailable, psycopg.errors.DeadlockDetected):
            raise Conflict("A worker is holding what has to go. Nothing was erased: try again.") from None
        return Erasure(removed, await fetch_value(connection, QUERIES["other_stores"], target))


async def _remove(connection: Connection, target: dict[str, str]) -> dict[str, int]:
    await connection.execute(QUERIES["keep_the_matcher_out"])
    selection = {**target, "event_ids": await fetch_value(connection, QUERIES["event_ids"], target)}
    await connection.execute(QUERIES["hold_dead_letters"], selection)
    return {
        name.removeprefix("erase_").replace("_", " "): (await connection.execute(query, selection)).rowcount
        for name, query in QUERIES.items()
        if name.startswith("erase_")
    }


async def _refuse_unknown_names(connection: Connection, target: dict[str, str]) -> None:
    """An unknown id is fine, as its events may have expired here and still be held by receivers."""
    if not await fetch_value(connection, QUERIES["store_is_known"], target):
        raise NotFound(f"There is no store {target['store_id']!r}.", field="store")
    if not await fetch_value(connection, QUERIES["resource_is_known"], target):
        raise NotFound(
            f"There is no resource {target['resource']!r}. Give the first part of its events' type, "
            "such as order for order.created.",
            field="resource",
        )
