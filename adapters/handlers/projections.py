"""Keeps one projection up to date."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psycopg

from rowcast.adapters.handlers.calling import Invoker, blaming_handler
from rowcast.adapters.handlers.error_hooks import ErrorHooks
from rowcast.adapters.handlers.failures import Failure, Retry, describe_failure
from rowcast.adapters.handlers.running_function import Statement
from rowcast.adapters.handlers.threads import Crashed
from rowcast.adapters.handlers.transactions import Skipped, Transactions
from rowcast.adapters.postgres.database import Connection, Database, fetch_documents
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.events.event import LoggedEvent
from rowcast.core.events.topics import any_topic_matches
from rowcast.core.handlers.declarations import Projection
from rowcast.core.handlers.events import decode_event
from rowcast.core.settings import Settings

logger = logging.getLogger(__name__)
QUERIES = load_queries("projections")
# New events send a notification. Polling notices the rest: a retry that falls due, a rebuild, the death of
# another worker, and a notification that was lost.
POLL_SECONDS = 1.0
# A pause after each notification, so that a busy log is handled in batches and not event by event.
GATHER_SECONDS = 0.02
# A step scans at least this many events, as most of them may not match the projection's topics.
_FEWEST_LOOKED_AT = 1000


@dataclass(frozen=True)
class _Step:
    """One transaction's work: a reset, or the events that take the checkpoint to `through`."""

    checkpoint: str
    needs_reset: bool
    through: str
    events: list[LoggedEvent]


class ProjectionRunner:
    def __init__(
        self,
        projection: Projection,
        invoker: Invoker,
        transactions: Transactions,
        errors: ErrorHooks,
    ) -> None:
        self._projection = projection
        self._invoker = invoker
        self._transactions = transactions
        self._errors = errors

    async def register(self, connection: Connection) -> None:
        projection = self._projection
        row = {
            "store_id": projection.store,
            "topics": projection.topics_read,
            "can_reset": bool(projection.reset_hook),
        }
        await connection.execute(QUERIES["register"], {"name": projection.name, **row})

    async def follow(self, settings: Settings, database: Database, new_events: asyncio.Event) -> None:
        while True:
            new_events.clear()
            # One lost connection should not restart the whole worker, which notices a real outage by itself.
            with suppress(psycopg.OperationalError):
                await self.catch_up(settings, database)
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await new_events.wait()
            await asyncio.sleep(GATHER_SECONDS)

    async def catch_up(self, settings: Settings, database: Database) -> bool:
        """Steps to the end of the log. Says whether there was any work, even if another worker did it."""
        busy = False
        while moved := await self._step(settings, database):
            busy = True
        return busy or moved is None

    async def _step(self, settings: Settings, database: Database) -> bool | None:
        """True if the checkpoint moved, False if it can't move now, and None if another worker was first."""
        async with database.connection() as connection:
            if (step := await self._next_step(connection)) is None:
                return False
            position = {
                "name": self._projection.name,
                "checkpoint": step.checkpoint,
                "needs_reset": step.needs_reset,
            }
            advance = (QUERIES["advance"], {**position, "through": step.through})
            if not step.events and not step.needs_reset:
                return True if (await connection.execute(*advance)).rowcount else None
        try:
            with blaming_handler():
                call = self._call_for(step)
                result = await self._transactions.call(settings.database_url, self._invoker, advance, *call)
        except Crashed as crash:
            note: Statement
            if isinstance(crash.error, Retry):
                note = QUERIES["postpone"], {**position, "seconds": crash.error.after}
            else:
                note = QUERIES["note_failure"], {**position, "failure": self._explain(step, crash.error)}
                await self._errors.report(crash.error, step.events[0] if step.events else None)
            async with database.connection() as connection:
                await connection.execute(*note)
            return False
        return None if result is Skipped.SKIPPED else True

    async def _next_step(self, connection: Connection) -> _Step | None:
        projection = self._projection
        position = await (await connection.execute(QUERIES["position"], {"name": projection.name})).fetchone()
        if position is None:
            return None
        checkpoint, needs_reset, head = position
        if needs_reset:
            return _Step(checkpoint, needs_reset, checkpoint, [])

        limit = max(projection.batch_size, _FEWEST_LOOKED_AT)
        cursor = await connection.execute(
            QUERIES["upcoming"], {"store_id": projection.store, "checkpoint": checkpoint, "limit": limit}
        )
        if not (upcoming := await cursor.fetchall()):
            # The head can be past the last event, if the newest events were erased or have expired.
            return _Step(checkpoint, needs_reset, head, []) if head > checkpoint else None
        topics = projection.topics_read
        wanted = [
            (id, type) for id, type, in_reach in upcoming if in_reach and any_topic_matches(topics, type)
        ]
        ids = self._first_batch(wanted)
        events = (
            await fetch_documents(connection, LoggedEvent, QUERIES["events"], {"ids": ids}) if ids else []
        )
        return _Step(checkpoint, needs_reset, ids[-1] if len(ids) < len(wanted) else upcoming[-1][0], events)

    def _first_batch(self, wanted: list[tuple[str, str]]) -> list[str]:
        """The ids to handle next, from (id, type) pairs. An event for the erase hook is a batch by itself."""
        batch: list[str] = []
        for id, type in wanted[: self._projection.batch_size]:
            if self._projection.goes_to_erase_hook(type):
                return batch or [id]
            batch.append(id)
        return batch

    def _call_for(self, step: _Step) -> tuple[Any, ...]:
        """The application's code that takes this step, followed by its arguments before the connection."""
        projection = self._projection
        if step.events and projection.goes_to_erase_hook(step.events[0].type):
            return projection.erase_hook, decode_event(step.events[0])
        if not step.needs_reset:
            return projection.call, [projection.decode(event) for event in step.events]
        if projection.reset_hook is None:
            raise Failure("This worker's code has no reset hook for it.")
        return (projection.reset_hook,)

    def _explain(self, step: _Step, error: BaseException) -> str:
        fields = {"projection": self._projection.name, "exception": type(error).__name__}
        logger.warning("A projection failed and will be tried again", extra=fields)
        what = "Its reset" if step.needs_reset else f"The batch from event {step.events[0].id}"
        return f"{what} failed: {describe_failure(error)}"
