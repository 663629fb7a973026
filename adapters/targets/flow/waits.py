"""The wait action. A waiting run is only a pending delivery that is not due."""

import asyncio
from datetime import datetime, timedelta

from rowcast.adapters.postgres.database import fetch_documents, fetch_value
from rowcast.adapters.targets.flow.run import QUERIES, Run
from rowcast.core.delivery.attempts import Outcome
from rowcast.core.events.event import LoggedEvent
from rowcast.core.flows import CancelOn, Wait
from rowcast.core.flows.cancelling import compile_cancel_on, watch_key, watch_prefix
from rowcast.core.flows.progress import Waiting, format_time

EVENTS_IN_A_PAGE = 200
# Pauses between looks at the matcher's backlog. After the last, the run goes back to the queue.
_BACKLOG_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.3, 0.5)


async def wait(run: Run, action: Wait) -> Outcome | None:
    """None once the wait is over, whether it has passed or has ended the run."""
    async with run.database.connection() as connection:
        now: datetime = await fetch_value(connection, QUERIES["now"])
    if (waiting := run.progress.wait) is None:
        waiting = run.progress.wait = Waiting(format_time(now + timedelta(seconds=action.seconds)))
        if action.cancel_on:
            prefix = watch_prefix(run.event.store_id, run.event.resource)
            waiting.watch = watch_key(prefix, run.event.resource_id)
        run.announce("paused", action=run.progress.index, until=waiting.until)
        await run.save()
    elif run.progress.woken:
        await run.save()
    left = (datetime.fromisoformat(waiting.until) - now).total_seconds()

    # The wait is saved by now, so the matcher wakes it for any event that this look comes too early for.
    if action.cancel_on:
        if left <= 0 and not await _log_has_caught_up(run, waiting):
            return Outcome(wait_seconds=0)
        if event_id := await _find_cancelling_event(run, action.cancel_on, waiting):
            await run.cancel(event_id)
            return None
    if left > 0:
        return Outcome(wait_seconds=left)
    await run.finish_action()
    return None


async def _log_has_caught_up(run: Run, waiting: Waiting) -> bool:
    """Whether all that was committed before the wait's end is in the log, with its aliases."""
    for pause in _BACKLOG_PAUSES:
        async with run.database.connection() as connection:
            cursor = await connection.execute(
                QUERIES["store_is_matched"],
                {
                    "store_id": run.event.store_id,
                    "until": waiting.until,
                    "last_position": waiting.last_position,
                },
            )
            ((waiting.last_position, is_matched),) = await cursor.fetchall()
        if is_matched:
            return True
        await asyncio.sleep(pause)
    await run.save()
    return False


async def _find_cancelling_event(run: Run, cancel_on: CancelOn, waiting: Waiting) -> str | None:
    trigger, cancels = run.event, compile_cancel_on(cancel_on)
    selection = {
        "store_id": trigger.store_id,
        "resource": trigger.resource,
        "resource_id": trigger.resource_id,
        "bus_topic": trigger.bus_topic,
        "after_id": trigger.id,
        "until": waiting.until,
        "patterns": [topic.replace("*", "%") for topic in cancel_on.topics],
        "limit": EVENTS_IN_A_PAGE,
    }
    while True:
        async with run.database.connection() as connection:
            events = await fetch_documents(
                connection, LoggedEvent, QUERIES["later_events_of_resource"], selection
            )
        for event in events:
            if cancels(event):
                return event.id
        if len(events) < EVENTS_IN_A_PAGE:
            return None
        selection["after_id"] = events[-1].id
