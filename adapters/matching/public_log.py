"""Writes public events, for a caller that holds the match lock."""

from collections.abc import Collection, Sequence

import msgspec

from rowcast.adapters.postgres.database import Connection, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.exposures.drafts import Draft

QUERIES = load_queries("public_matching")


async def find_waiting_stores(connection: Connection, store_ids: Collection[str]) -> set[str]:
    """Those of these stores that have events in the lookup queue, behind which their next ones must wait."""
    return set(await fetch_value(connection, QUERIES["waiting_stores"], {"store_ids": list(store_ids)}))


async def append_public_events(connection: Connection, drafts: Sequence[Draft]) -> None:
    if drafts:
        await connection.execute(QUERIES["append"], {"events": msgspec.json.encode(drafts).decode()})


async def queue_for_lookup(connection: Connection, drafts: Sequence[Draft]) -> None:
    if drafts:
        await connection.execute(QUERIES["queue"], {"events": msgspec.json.encode(drafts).decode()})
