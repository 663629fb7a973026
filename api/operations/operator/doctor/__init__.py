"""Looks for faults in the set-up, and names the cure for each.

To add a check, write it in the module for its subject, or in a new module, and list it in `CHECKS`.
"""

from rowcast.adapters.postgres.connection_checks import connection_faults
from rowcast.adapters.postgres.schema import schema_fault
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.operator.doctor import (
    capture,
    encryption,
    exposures,
    fields,
    handlers,
    holds,
    indexes,
    named_secrets,
    ownership,
    subscribers,
    targets,
    workers,
)
from rowcast.api.operations.operator.doctor.findings import Check, Finding, Installation
from rowcast.api.operations.operator.doctor.holds import adopt
from rowcast.api.operations.operator.doctor.lost_events import acknowledge_lost_events, check_lost_events
from rowcast.api.operations.operator.vitals import read_vitals

__all__ = ["Finding", "acknowledge_lost_events", "adopt", "diagnose"]

# In the order in which their findings are printed.
CHECKS: list[Check] = [
    ownership.check_owner,
    capture.check_tracked_tables,
    capture.check_capture_faults,
    check_lost_events,
    holds.check_holds,
    workers.check_workers,
    workers.check_backlog,
    indexes.check_indexes,
    encryption.check_encryption,
    named_secrets.check_named_secrets,
    targets.check_connections,
    subscribers.check_subscribers,
    subscribers.check_aliases,
    exposures.check_exposures,
    exposures.check_lookups,
    fields.check_named_fields,
    handlers.check_projections,
]


@operation("settings:read", operator=True)
async def diagnose(context: Context) -> list[Finding]:
    """Runs every check. Checks only read, so this also works on a standby."""
    settings = context.runtime.settings
    findings = [Finding("fault", fault) for fault in await connection_faults(settings)]
    async with context.connection() as connection:
        # The checks query Rowcast's tables, so they can't run on a missing or outdated schema.
        if fault := await schema_fault(connection):
            return [*findings, Finding("fault", fault)]
        findings.append(Finding("ok", "The schema is up to date."))
        installation = Installation(connection, settings, await read_vitals(connection))
        for check in CHECKS:
            findings += [finding async for finding in check(installation)]
    return findings
