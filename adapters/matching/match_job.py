"""The match job: it takes batches for as long as there are any, then lingers in case more come."""

import asyncio
import time
from collections.abc import Callable

from rowcast.adapters.delivering.lease import wake_subscribers
from rowcast.adapters.jobs.job_queue import connect_directly
from rowcast.adapters.matching.matcher import EVENTS_IN_A_BATCH, match_batch
from rowcast.adapters.matching.rematcher import rematch_batch
from rowcast.adapters.matching.route_cache import RouteCache
from rowcast.adapters.postgres.database import Connection, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.targets.flow.cancellation import wake_cancelled_runs
from rowcast.core.settings import Settings
from rowcast.core.webhooks.outbound import OutboundPolicy

QUERIES = load_queries("scheduling")
# While the matcher lingers, writers don't notify, which spares them a server-wide lock.
LINGER_SECONDS = 0.1
POLL_SECONDS = 0.01


async def what_to_match(connection: Connection) -> tuple[bool, bool]:
    """Whether there is work in the inbox, and in the log."""
    ((in_inbox, in_log),) = await (await connection.execute(QUERIES["what_to_match"])).fetchall()
    return in_inbox, in_log


class MatchJob:
    """One for each worker, which keeps its connection and its compiled routes from run to run."""

    def __init__(self, settings: Settings, should_stop: Callable[[], bool], *, linger: bool) -> None:
        self.is_running = False
        self.is_behind = False
        self._settings = settings
        self._should_stop = should_stop
        self._linger = linger
        self._routes = RouteCache(OutboundPolicy.from_settings(settings))
        self._connection: Connection | None = None

    async def run(self) -> None:
        if self.is_running:
            return
        self.is_running = True
        try:
            if self._connection is None or self._connection.closed:
                self._connection = await connect_directly(self._settings)
            # This session lock tells the doorbell that a matcher is awake.
            if await fetch_value(self._connection, QUERIES["become_matcher"]):
                await self._match_until_idle(self._connection)
        finally:
            self.is_running = self.is_behind = False

    async def aclose(self) -> None:
        if self._connection:
            await self._connection.close()

    async def _match_until_idle(self, connection: Connection) -> None:
        worked_at = time.monotonic()
        try:
            while not self._should_stop():
                looked_at = time.monotonic()
                if await self._step(connection):
                    worked_at = time.monotonic()
                elif not self._linger or looked_at - worked_at > LINGER_SECONDS:
                    return
                await asyncio.sleep(max(0, looked_at + POLL_SECONDS - time.monotonic()))
        finally:
            if not connection.broken:
                await connection.execute(QUERIES["resign_as_matcher"])

    async def _step(self, connection: Connection) -> bool:
        """Says whether there was anything to do."""
        in_inbox, in_log = await what_to_match(connection)
        owed = await rematch_batch(connection, self._routes) if in_log else set()
        events = []
        if in_inbox:
            batch = await match_batch(connection, self._routes)
            events = batch.events
            owed.update(delivery.subscriber_id for delivery in batch.deliveries)
        self.is_behind = len(events) >= EVENTS_IN_A_BATCH
        if not self._settings.hold:
            await wake_subscribers(connection, owed)
        await wake_cancelled_runs(connection, events)
        return in_inbox or in_log
