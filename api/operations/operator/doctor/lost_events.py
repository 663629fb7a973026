"""Checks for writes that went on although their events could not be recorded."""

from collections.abc import AsyncIterator

from psycopg.errors import LockNotAvailable

from rowcast.adapters.postgres.database import fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.operator.doctor.findings import Finding, Installation
from rowcast.core.errors import Conflict

QUERIES = load_queries("doctor")


async def check_lost_events(installation: Installation) -> AsyncIterator[Finding]:
    if lost := installation.vitals.unacknowledged_lost_events:
        yield Finding(
            "fault",
            f"Events were lost, as Rowcast could not record them and their writes went on: up to {lost:,}.",
            "Rowcast's warnings in the Postgres log name the tables and the error (53100 is a full disk). "
            "Mend the cause, and run `rowcast backfill --restart TABLE` for each table, which records its "
            "rows as they now are. Deletions can't be recovered. Then run `rowcast doctor --acknowledge`.",
        )


@operation("settings:write", operator=True)
async def acknowledge_lost_events(context: Context) -> int:
    """Clears the fault until another event is lost. Returns how many losses that newly covers."""
    async with context.transaction() as connection:
        try:
            return int(await fetch_value(connection, QUERIES["acknowledge_lost_events"]))
        except LockNotAvailable:
            raise Conflict(
                "A transaction that has lost events is still open. Acknowledge them when it has ended."
            ) from None
