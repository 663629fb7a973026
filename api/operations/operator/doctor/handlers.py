"""Checks of the Python handlers that workers run."""

from collections.abc import AsyncIterator

from rowcast.api.operations.operator.doctor.findings import Finding, Installation
from rowcast.api.operations.operator.vitals import read_stopped_projections


async def check_projections(installation: Installation) -> AsyncIterator[Finding]:
    for projection in await read_stopped_projections(installation.connection):
        yield Finding(
            "fault",
            f"The projection {projection.name} has stopped. {projection.reason}",
            "Mend its code and restart the workers. It goes on from the batch that fails."
            if projection.is_retried
            else f"Run `rowcast rebuild {projection.name} --partial`, or if its code is gone, "
            f"`rowcast handlers forget {projection.name}`.",
        )
