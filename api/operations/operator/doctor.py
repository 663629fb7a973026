"""Looks for faults in the set-up, and names the cure for each."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from rowcast.adapters.postgres.connection_checks import connection_faults
from rowcast.adapters.postgres.database import Connection, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.postgres.schema import schema_fault
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.operator import vitals
from rowcast.core.settings import Settings

QUERIES = load_queries("doctor")

LONGEST_UNMATCHED_SECONDS = 60
LONGEST_OVERDUE_SECONDS = 600


@dataclass(frozen=True)
class Finding:
    """A fault loses or holds up events. A warning is a risk, or trouble at a receiver's end."""

    level: Literal["ok", "warning", "fault"]
    text: str
    cure: str | None = None


@operation("settings:read", operator=True)
async def diagnose(context: Context) -> list[Finding]:
    """Only reads, so it also runs on a standby."""
    settings = context.runtime.settings
    findings = [Finding("fault", fault) for fault in await connection_faults(settings)]
    async with context.connection() as connection:
        if fault := await schema_fault(connection):
            return [*findings, Finding("fault", fault)]
        whole = await vitals.read_vitals(connection)
        subscribers = await vitals.read_subscribers(connection)
        sending = whole.workers > 0 and not (whole.restored or settings.hold)
        return [
            *findings,
            Finding("ok", "The schema is up to date."),
            *await _owner(connection),
            *await _tables(connection),
            *await _capture_faults(connection),
            *_holds(whole, settings),
            *_workers_and_backlog(whole),
            *(finding for subscriber in subscribers for finding in _subscriber(subscriber, sending)),
            *await _aliases(connection),
            *await _projections(connection),
        ]


@operation("settings:write", operator=True)
async def adopt(context: Context) -> bool:
    """Makes a restored copy the real installation. False if it was that already."""
    async with context.transaction() as connection:
        return bool(await fetch_value(connection, QUERIES["adopt"]))


async def _owner(connection: Connection) -> list[Finding]:
    if not (role := await fetch_value(connection, QUERIES["superuser_owner"])):
        return []
    return [
        Finding(
            "warning",
            f"The superuser {role} owns Rowcast, so the trigger runs your columns' casts with its rights.",
            "Install Rowcast as a plain role, such as the one that owns your tables.",
        )
    ]


async def _tables(connection: Connection) -> list[Finding]:
    if faults := await (await connection.execute(QUERIES["table_faults"])).fetchall():
        return [Finding("fault", f"{table}: {fault}.", f"Run: {cure}") for table, fault, cure in faults]
    if count := await fetch_value(connection, QUERIES["tracked_count"]):
        return [Finding("ok", f"Tracked tables: {count:,}, all in order.")]
    return [Finding("warning", "No table is tracked.", "Run `rowcast track TABLE`.")]


async def _capture_faults(connection: Connection) -> list[Finding]:
    return [
        Finding(
            "fault",
            f"Writes were recorded as {event_type} without their data: {count:,} so far, the last at {last}.",
            "Mend what Rowcast's warnings in the Postgres log name. `rowcast backfill --restart TABLE` "
            "records the rows as they now are. This clears a day after the last one.",
        )
        async for event_type, count, last in await connection.execute(QUERIES["recent_capture_faults"])
    ]


def _holds(whole: vitals.Vitals, settings: Settings) -> Iterator[Finding]:
    if whole.restored:
        yield Finding(
            "fault",
            "This database is a restored copy, so nothing is sent.",
            "If it has replaced the original, run `rowcast doctor --adopt`. Leave a staging copy as it is.",
        )
    if settings.hold:
        yield Finding(
            "fault",
            "ROWCAST_HOLD is set, so workers with this environment send nothing.",
            "Unset it and restart them, unless this is a copy that must call no receiver.",
        )


def _workers_and_backlog(whole: vitals.Vitals) -> Iterator[Finding]:
    start_one = "Start `rowcast worker` or `rowcast serve`."
    if whole.workers:
        yield Finding("ok", f"Live workers: {whole.workers}.")
    else:
        yield Finding("fault", "No worker is running. Writes are recorded, and wait for one.", start_one)

    backlog = _queue("Unmatched events", whole.unmatched_events, whole.unmatched_seconds)
    if whole.unmatched_seconds <= LONGEST_UNMATCHED_SECONDS:
        yield Finding("ok", backlog)
    elif whole.workers:
        yield Finding(
            "fault",
            backlog,
            "If it isn't shrinking, read the workers' logs, and end any transaction that has long been open.",
        )
    else:
        yield Finding("fault", backlog, start_one)
    yield Finding("ok", _queue("Pending deliveries", whole.pending_deliveries, whole.pending_seconds))


def _queue(name: str, size: int, seconds: float) -> str:
    if not size:
        return f"{name}: none."
    about = "about " if size >= vitals.COUNTED_EXACTLY else ""
    return f"{name}: {about}{size:,}, the oldest {_duration(seconds)} old."


def _duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds:.0f} s"


def _subscriber(subscriber: vitals.SubscriberVitals, sending: bool) -> Iterator[Finding]:
    store = f" in store {subscriber.store_id}" if subscriber.store_id else ""
    who = f"The {subscriber.kind} {subscriber.name}{store} ({subscriber.id})"
    reason = subscriber.disabled_reason
    # A worker that can't load a filter or URL gives a reason that starts so.
    if reason and reason.startswith("Invalid "):
        yield Finding(
            "fault", f"{who} is disabled. {reason}", "Correct it and enable it. It then catches up."
        )
    elif reason:
        cure = "Once its receiver works again, enable it. It then catches up."
        yield Finding("warning", f"{who} is disabled. {reason}", cure)
    elif sending and subscriber.overdue_seconds > LONGEST_OVERDUE_SECONDS:
        if subscriber.failures_in_a_row:
            cure = "Its attempts are failing. Their errors are listed with its deliveries."
        elif subscriber.kind == "function":
            cure = f"Run a worker whose --app has it, or `rowcast handlers forget {subscriber.name}`."
        else:
            cure = "Raise its maxConcurrency or rateLimit, or add workers."
        yield Finding("warning", f"{who} is {_duration(subscriber.overdue_seconds)} behind.", cure)


async def _aliases(connection: Connection) -> list[Finding]:
    return [
        Finding(
            "fault",
            f"The alias {alias} is disabled. {reason}",
            "Call rowcast.alias again with a correct filter.",
        )
        async for alias, reason in await connection.execute(QUERIES["disabled_aliases"])
    ]


async def _projections(connection: Connection) -> list[Finding]:
    return [
        Finding(
            "fault",
            f"The projection {projection.name} has stopped. {projection.reason}",
            "Mend its code and restart the workers. It goes on from the batch that fails."
            if projection.is_retried
            else f"Run `rowcast rebuild {projection.name} --partial`, or if its code is gone, "
            f"`rowcast handlers forget {projection.name}`.",
        )
        for projection in await vitals.read_stopped_projections(connection)
    ]
