"""Checks for the two things that stop all sending: a restored database, and ROWCAST_HOLD."""

from collections.abc import AsyncIterator

from rowcast.adapters.postgres.database import fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.operator.doctor.findings import Finding, Installation

QUERIES = load_queries("doctor")


async def check_holds(installation: Installation) -> AsyncIterator[Finding]:
    if installation.vitals.restored:
        yield Finding(
            "fault",
            "This database is a restored copy, so nothing is sent.",
            "If it has replaced the original, run `rowcast doctor --adopt`. Leave a staging copy as it is.",
        )
    if installation.settings.hold:
        yield Finding(
            "fault",
            "ROWCAST_HOLD is set, so workers with this environment send nothing.",
            "Unset it and restart them, unless this is a copy that must call no receiver.",
        )


@operation("settings:write", operator=True)
async def adopt(context: Context) -> bool:
    """Makes a restored copy the real installation. Returns False if it already was."""
    async with context.transaction() as connection:
        return bool(await fetch_value(connection, QUERIES["adopt"]))
