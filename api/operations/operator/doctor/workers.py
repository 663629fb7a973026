"""Checks that workers are running, and that they keep up."""

from collections.abc import AsyncIterator

from rowcast.api.operations.operator.doctor.findings import Finding, Installation, format_duration
from rowcast.api.operations.operator.vitals import COUNTED_EXACTLY

LONGEST_UNMATCHED_SECONDS = 60
START_A_WORKER = "Start `rowcast worker` or `rowcast serve`."


async def check_workers(installation: Installation) -> AsyncIterator[Finding]:
    if workers := installation.vitals.workers:
        yield Finding("ok", f"Live workers: {workers}.")
    else:
        yield Finding("fault", "No worker is running. Writes are recorded, and wait for one.", START_A_WORKER)


async def check_backlog(installation: Installation) -> AsyncIterator[Finding]:
    vitals = installation.vitals
    backlog = _queue("Unmatched events", vitals.unmatched_events, vitals.unmatched_seconds)
    if vitals.unmatched_seconds <= LONGEST_UNMATCHED_SECONDS:
        yield Finding("ok", backlog)
    elif vitals.workers:
        yield Finding(
            "fault",
            backlog,
            "If it isn't shrinking, read the workers' logs, and end any transaction that has long been open.",
        )
    else:
        yield Finding("fault", backlog, START_A_WORKER)
    yield Finding("ok", _queue("Pending deliveries", vitals.pending_deliveries, vitals.pending_seconds))


def _queue(name: str, size: int, seconds: float) -> str:
    if not size:
        return f"{name}: none."
    about = "about " if size >= COUNTED_EXACTLY else ""
    return f"{name}: {about}{size:,}, the oldest {format_duration(seconds)} old."
