"""Tells workers that subscribers have due deliveries."""

from collections.abc import Collection
from typing import NamedTuple

from rowcast.adapters.postgres.database import Connection
from rowcast.adapters.postgres.queries import load_queries

QUERIES = load_queries("delivering")


class DueSubscriber(NamedTuple):
    id: str
    kind: str
    store_id: str | None


async def wake_subscribers(connection: Connection, ids: Collection[str]) -> None:
    if ids:
        await connection.execute(QUERIES["wake"], {"ids": list(ids)})


async def find_due_subscribers(
    connection: Connection, dispatcher_id: int | None = None, *, count_claimed: bool = False
) -> list[DueSubscriber]:
    cursor = await connection.execute(
        QUERIES["due_subscribers"], {"count_claimed": count_claimed, "dispatcher_id": dispatcher_id}
    )
    return [DueSubscriber(*row) for row in await cursor.fetchall()]
