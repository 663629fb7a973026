"""Checks for exposures that a later change has broken, and for lookups that hold public events back."""

from collections import defaultdict
from collections.abc import AsyncIterator

from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.operator.doctor.findings import (
    Finding,
    Installation,
    format_duration,
    format_names,
)
from rowcast.api.operations.operator.public_vitals import PublicVitals, read_public_vitals
from rowcast.core.filters import filter_fields

QUERIES = load_queries("exposures")
LONGEST_WAIT_SECONDS = 10


async def check_exposures(installation: Installation) -> AsyncIterator[Finding]:
    async for type, topic, filter, faults, recorded in await installation.connection.execute(
        QUERIES["faults"]
    ):
        for problem, remedy in faults:
            yield Finding("fault", f"The exposure {type} is broken. {problem}", remedy)
        for field in sorted(filter_fields(filter) - set(recorded)) if recorded else ():
            yield Finding(
                # A wildcard also takes emitted events, which may have the field.
                "warning" if "*" in topic else "fault",
                f'The filter of the exposure {type} names "{field}", which its events don\'t have.',
                "The column may have been renamed, dropped or excluded, and reads as null. "
                "Call rowcast.expose again with a correct filter.",
            )


async def check_lookups(installation: Installation) -> AsyncIterator[Finding]:
    # One broken view can hold back thousands of stores, so each cause gets one finding.
    by_error: defaultdict[str | None, list[PublicVitals]] = defaultdict(list)
    for store in await read_public_vitals(installation.connection):
        # Without a worker every queue waits, and another check names the cause.
        is_late = installation.vitals.workers > 0 and store.queued_seconds > LONGEST_WAIT_SECONDS
        if store.queued_events and (store.error or is_late):
            by_error[store.error].append(store)
    for error, stores in by_error.items():
        names = format_names([store.store_id for store in stores])
        waited = format_duration(max(store.queued_seconds for store in stores))
        held = f"has held back the public events of store{'s' * (len(stores) > 1)} {names} for {waited}."
        if error:
            cure = "Mend the view or the row that it fails on. The events are then made, and none is skipped."
            yield Finding("fault", f"A failing lookup {held} {error}", cure)
        else:
            cure = "Index what the view joins on, and see whether a transaction has locked its tables."
            yield Finding("warning", f"A slow lookup {held}", cure)
