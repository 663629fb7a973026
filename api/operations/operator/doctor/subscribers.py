"""Checks for subscriptions, flows, functions and aliases that are disabled or far behind."""

from collections.abc import AsyncIterator

from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.operator.doctor.findings import Finding, Installation, format_duration
from rowcast.api.operations.operator.vitals import SubscriberVitals, read_subscribers

QUERIES = load_queries("doctor")

LONGEST_OVERDUE_SECONDS = 600


async def check_subscribers(installation: Installation) -> AsyncIterator[Finding]:
    vitals = installation.vitals
    # When nothing is sent at all, every subscriber is behind, and another check names the cause.
    is_sending = vitals.workers > 0 and not (vitals.restored or installation.settings.hold)
    for subscriber in await read_subscribers(installation.connection):
        store = f" in store {subscriber.store_id}" if subscriber.store_id else ""
        who = f"The {subscriber.kind} {subscriber.name}{store} ({subscriber.id})"
        reason = subscriber.disabled_reason
        # "Invalid ..." is the reason that a worker gives when it can't load a filter or a URL.
        if reason and reason.startswith("Invalid "):
            cure = "Correct it and enable it. It then catches up."
            yield Finding("fault", f"{who} is disabled. {reason}", cure)
        elif reason:
            cure = "Once its receiver works again, enable it. It then catches up."
            yield Finding("warning", f"{who} is disabled. {reason}", cure)
        elif is_sending and subscriber.overdue_seconds > LONGEST_OVERDUE_SECONDS:
            behind = format_duration(subscriber.overdue_seconds)
            yield Finding("warning", f"{who} is {behind} behind.", _cure_for_falling_behind(subscriber))


def _cure_for_falling_behind(subscriber: SubscriberVitals) -> str:
    if subscriber.failures_in_a_row:
        return "Its attempts are failing. Their errors are listed with its deliveries."
    if subscriber.kind == "function":
        return f"Run a worker whose --app has it, or `rowcast handlers forget {subscriber.name}`."
    return "Raise its maxConcurrency or rateLimit, or add workers."


async def check_aliases(installation: Installation) -> AsyncIterator[Finding]:
    async for alias, reason in await installation.connection.execute(QUERIES["disabled_aliases"]):
        yield Finding(
            "fault",
            f"The alias {alias} is disabled. {reason}",
            "Call rowcast.alias again with a correct filter.",
        )
