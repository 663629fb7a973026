"""Checks that writes to tracked tables are being recorded."""

from collections.abc import AsyncIterator

from rowcast.adapters.postgres.database import fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.operator.doctor.findings import Finding, Installation

QUERIES = load_queries("doctor")


async def check_tracked_tables(installation: Installation) -> AsyncIterator[Finding]:
    connection = installation.connection
    if faults := await (await connection.execute(QUERIES["table_faults"])).fetchall():
        for table, fault, cure, is_warning in faults:
            yield Finding("warning" if is_warning else "fault", f"{table}: {fault}.", f"Run: {cure}")
    elif count := await fetch_value(connection, QUERIES["tracked_count"]):
        yield Finding("ok", f"Tracked tables: {count:,}, all in order.")
        async for table, columns in await connection.execute(QUERIES["withheld_columns"]):
            yield Finding(
                "ok",
                f"{table} keeps these columns hidden until the option show names them: {', '.join(columns)}.",
            )
    else:
        yield Finding("warning", "No table is tracked.", "Run `rowcast track TABLE`.")


async def check_capture_faults(installation: Installation) -> AsyncIterator[Finding]:
    faults = await installation.connection.execute(QUERIES["recent_capture_faults"])
    async for event_type, count, last in faults:
        yield Finding(
            "fault",
            f"Writes were recorded as {event_type} without their data: {count:,} so far, the last at {last}.",
            "Mend what Rowcast's warnings in the Postgres log name. `rowcast backfill --restart TABLE` "
            "records the rows as they now are. This clears a day after the last one.",
        )
