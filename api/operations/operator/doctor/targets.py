"""Checks that this machine has what the subscriptions' targets need, such as a broker's client and URL."""

from collections.abc import AsyncIterator

from rowcast.adapters.postgres.database import fetch_all
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.targets.registry import subscription_kinds
from rowcast.api.operations.operator.doctor.findings import Finding, Installation
from rowcast.api.operations.subscriptions.stored_secrets import Columns
from rowcast.core.errors import InvalidInput


async def check_connections(installation: Installation) -> AsyncIterator[Finding]:
    kinds = subscription_kinds(installation.settings)
    rows: list[Columns] = await fetch_all(
        installation.connection, dict, load_queries("doctor")["connections"]
    )
    for columns in rows:
        try:
            kinds[columns["target_kind"]].check_fields(columns, columns)
        except InvalidInput as error:
            yield Finding(
                "fault",
                f"Deliveries to the {columns['target_kind']} connection {columns['connection']} wait, "
                "spending no attempts, in every worker that is set up like this command.",
                f"{error.message} Then restart the workers.",
            )
