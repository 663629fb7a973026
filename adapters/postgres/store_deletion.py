"""Removes what deleted stores hold, in small transactions. Any process can go on where another stopped."""

import asyncio

import psycopg

from rowcast.adapters.postgres.database import Connection, fetch_value
from rowcast.adapters.postgres.queries import load_queries

QUERIES = load_queries("store_deletion")
STEP = 500
_PAUSE_SECONDS = 0.2


async def stores_being_deleted(connection: Connection) -> list[str]:
    store_ids: list[str] = await fetch_value(connection, QUERIES["under_way"])
    return store_ids


async def take_step(connection: Connection, store_id: str, step: int = STEP) -> bool:
    """Says whether the store has gone."""
    selection = {"store_id": store_id, "step": step}
    try:
        if await fetch_value(connection, QUERIES["delete_rows"], selection):
            return False
        async with connection.transaction():
            await connection.execute(load_queries("matching")["lock_log"])
            return bool(await fetch_value(connection, QUERIES["finish"], selection))
    except (psycopg.errors.LockNotAvailable, psycopg.errors.DeadlockDetected):
        # A run is still writing, or another process is taking a step.
        await asyncio.sleep(_PAUSE_SECONDS)
        return False
