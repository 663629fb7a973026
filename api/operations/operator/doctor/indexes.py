"""Reports on the indexes that workers build after an upgrade."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from rowcast.adapters.postgres.database import fetch_all
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.operator.doctor.findings import Finding, Installation


@dataclass(frozen=True)
class _Progress:
    name: str
    purpose: str
    was_begun: bool
    phase: str | None
    waits_for_process: int | None
    percent: int | None
    has_builder: bool


async def check_indexes(installation: Installation) -> AsyncIterator[Finding]:
    for index in await fetch_all(installation.connection, _Progress, load_queries("indexes")["progress"]):
        subject = f"The index {index.name}, which speeds up {index.purpose},"
        if index.waits_for_process:
            yield Finding(
                "warning",
                f"{subject} waits for the transaction of process {index.waits_for_process}.",
                "The build goes on when that transaction ends.",
            )
        elif index.phase:
            share = "" if index.percent is None else f", {index.percent}%"
            yield Finding("warning", f"{subject} is being built ({index.phase}{share}).")
        elif index.has_builder:
            yield Finding("warning", f"{subject} is among those that a worker is building.")
        else:
            state = "is invalid, as its build was interrupted" if index.was_begun else "is not built"
            yield Finding(
                "warning",
                f"{subject} {state}.",
                "A worker builds it when it starts. If one is running, look for the failure in its log.",
            )
