"""Checks of the role that owns Rowcast's schema."""

from collections.abc import AsyncIterator

from rowcast.adapters.postgres.database import fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.operator.doctor.findings import Finding, Installation

QUERIES = load_queries("doctor")


async def check_owner(installation: Installation) -> AsyncIterator[Finding]:
    if role := await fetch_value(installation.connection, QUERIES["superuser_owner"]):
        yield Finding(
            "warning",
            f"The superuser {role} owns Rowcast, so the trigger runs your columns' casts with its rights.",
            "Install Rowcast as a plain role, such as the one that owns your tables.",
        )
