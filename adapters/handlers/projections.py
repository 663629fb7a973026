"""Keeps one projection up to date."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psycopg

from rowcast.adapters.handlers.calling import Crashed, Invoker, blaming_handler
from rowcast.adapters.handlers.failures import Failure, describe_failure
from rowcast.adapters.handlers.transactions import Skipped, Transactions
from rowcast.adapters.postgres.database import Connection, Database, fetch_documents
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.events.event import LoggedEvent
from rowcast.core.events.topics import any_topic_matches
from rowcast.core.handlers.declarations import Projection
from rowcast.core.settings import Settings

logger = logging.getLogger(__name__)
QUERIES = load_queries("projections")
# Covers retries that fall due, rebuilds, another runner's death and lost notifications.
POLL_SECONDS = 1.0
# Lets events gather, so that a busy log costs a few transactions a second and not one an event.
GATHER_SECONDS = 0.02
_FEWEST_LOOKED_AT = 1000


@dataclass(frozen=True)
class _Step:
    """From one position to the next."""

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
        on_failure: Callable[[BaseException], None],
    ) -> None:
        self._projection = projection
        self._invoker = invoker
        self._transactions = transactions
        self._on_failure = on_failure

    async def register(self, connection: Connection) -> None:
        projection = self._projection
        row = {
            "store_id": projection.store,
            "topics": projection.topics,
            "can_reset": bool(projection.reset_hook),
        }
        await connection.execute(QUERIES["register"], {"name": projection.name, **row})

    async def follow(self, settings: Settings, database: Database, news: asyncio.Event) -> None:
        while True:
            news.clear()
            # The worker notices an outage by itself, and one cut connection should not restart it.
            with suppress(psycopg.OperationalError):
                await self.catch_up(settings, database)
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await news.wait()
            await asyncio.sleep(GATHER_SECONDS)

    async def catch_up(self, settings: Settings, database: Database) -> bool:
        """Says whether there was anything to do, for this runner or another."""
        busy = False
        while moved := await self._step(settings, database):
            busy = True
        return busy or moved is None

    async def _step(self, settings: Settings, database: Database) -> bool | None:
        """True if it moved on, False with nothing to do now, and None if another runner was there first."""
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
            failure = self._explain(step, crash.error)
            async with database.connection() as connection:
                await connection.execute(QUERIES["note_failure"], {**position, "failure": failure})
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
            # The log's newest events may have been erased or have expired.
            return _Step(checkpoint, needs_reset, head, []) if head > checkpoint else None
        wanted = [
            id for id, type, in_reach in upcoming if in_reach and any_topic_matches(projection.topics, type)
        ]
        ids = wanted[: projection.batch_size]
        events = (
            await fetch_documents(connection, LoggedEvent, QUERIES["events"], {"ids": ids}) if ids else []
        )
        return _Step(checkpoint, needs_reset, ids[-1] if len(ids) < len(wanted) else upcoming[-1][0], events)

    def _call_for(self, step: _Step) -> tuple[Any, ...]:
        projection = self._projection
        if not step.needs_reset:
            return projection.call, [projection.decode(event) for event in step.events]
        if projection.reset_hook is None:
            raise Failure("This worker's code has no reset hook for it.")
        return (projection.reset_hook,)

    def _explain(self, step: _Step, error: BaseException) -> str:
        self._on_failure(error)
        fields = {"projection": self._projection.name, "exception": type(error).__name__}
        logger.warning("A projection failed and will be tried again", extra=fields)
        what = "Its reset" if step.needs_reset else f"The batch from event {step.events[0].id}"
        return f"{what} failed: {describe_failure(error)}"
