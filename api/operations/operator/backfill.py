"""Records a snapshot of each row that a table already holds, while the application keeps writing."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

import psycopg

from rowcast.adapters.postgres.database import fetch_one, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.postgres.table_names import find_table
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.operator.vitals import read_vitals

QUERIES = load_queries("backfill")

LARGEST_BATCH = 500
# A batch holds share locks on its rows, so these bound how long a writer waits for it. Both are well under
# Postgres's one-second deadlock timeout, so in a deadlock the batch gives up before a writer is aborted.
LOCK_WAIT_MS = 50
BATCH_MS = 400
# New writes queue behind the snapshots, so the backfill pauses while this many events are unmatched.
LONGEST_QUEUE = 5000
PAUSE_SECONDS = 0.1


@dataclass(frozen=True)
class BackfillProgress:
    table: str
    # Rows recorded so far, by earlier calls too.
    rows: int
    # Rows recorded by this call.
    new_rows: int
    estimate: int | None
    waiting_for: str | None = None


@dataclass(frozen=True)
class _Position:
    last_key: list[str] | None
    row_count: int
    finished: bool


@operation("events:write", operator=True)
async def backfill(
    context: Context, table: str, *, restart: bool, report: Callable[[BackfillProgress], None]
) -> BackfillProgress:
    """Goes on from where an earlier call stopped. A finished table is read again only with `restart`."""
    async with context.transaction() as connection:
        table = await find_table(connection, table)
        await connection.execute(QUERIES["begin"], {"table": table, "restart": restart})
        estimate = await fetch_value(connection, QUERIES["estimate"], {"table": table})
        position = await fetch_one(connection, _Position, QUERIES["position"], {"table": table})
    assert position
    rows_before, size = position.row_count, LARGEST_BATCH

    def progress(position: _Position, waiting_for: str | None = None) -> BackfillProgress:
        rows = position.row_count
        return BackfillProgress(table, rows, rows - rows_before, estimate, waiting_for)

    while not position.finished:
        waiting_for = None
        if await _workers_are_behind(context):
            waiting_for = "the workers to catch up"
        elif moved := await _record_batch(context, table, size):
            position, size = moved, min(2 * size, LARGEST_BATCH)
        else:
            waiting_for, size = "a transaction that holds the next rows", max(size // 4, 1)
        report(progress(position, waiting_for))
        if waiting_for:
            await asyncio.sleep(PAUSE_SECONDS)
    return progress(position)


async def _workers_are_behind(context: Context) -> bool:
    async with context.connection() as connection:
        vitals = await read_vitals(connection)
    return vitals.workers > 0 and vitals.unmatched_events > LONGEST_QUEUE


async def _record_batch(context: Context, table: str, size: int) -> _Position | None:
    """Returns None, with nothing recorded, if the batch ran out of time or met a lock."""
    # A batch of one row has no time limit: it can't be made smaller, and it locks no other row.
    limits = {"lock_ms": LOCK_WAIT_MS, "batch_ms": BATCH_MS if size > 1 else 0}
    async with context.connection() as connection:
        try:
            async with context.bound_to(connection).transaction():
                position = await fetch_one(connection, _Position, QUERIES["position"], {"table": table})
                assert position
                if position.finished:
                    return position
                await connection.execute(QUERIES["limit_waiting"], limits)
                batch = {"table": table, "after": position.last_key, "size": size}
                return await fetch_one(connection, _Position, QUERIES["record_batch"], batch)
        except (psycopg.errors.LockNotAvailable, psycopg.errors.QueryCanceled):
            return None
