"""The match job. It takes batches for as long as there are any, and a while longer in case more come."""

import asyncio
from time import monotonic

from rowcast.adapters.delivering.deliver_job import DeliverJob
from rowcast.adapters.delivering.target_kinds import TargetKinds
from rowcast.adapters.lingering import LINGER_SECONDS
from rowcast.adapters.matching.doorbell import TICK_SECONDS, Doorbell
from rowcast.adapters.matching.inbox_index import InboxIndex
from rowcast.adapters.matching.lookup_job import LookupJob
from rowcast.adapters.matching.matcher import match_batch
from rowcast.adapters.matching.rematcher import rematch_batch
from rowcast.adapters.matching.route_cache import RouteCache
from rowcast.adapters.postgres.database import Connection
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.postgres.sessions import open_session
from rowcast.core.routing.backlog import EVENTS_IN_A_BATCH
from rowcast.core.settings import Settings

# The listener polls for this long after the last row. Writers then don't notify, which spares them a
# server-wide lock.
POLLING_SECONDS = 0.1
# The pause between batches grows with their size: a trickle is matched at once, and a flood in large batches.
_PAUSE_FOR_AN_EVENT = 0.0005
_SHORTEST_PAUSE = 0.001
_LONGEST_PAUSE = 0.025
_LONGEST_EMPTY_PAUSE = 0.008
_BACKPRESSURE_POLL_SECONDS = 0.05
_LONGEST_BACKPRESSURE_SECONDS = 0.75


async def open_matcher_session(settings: Settings) -> Connection:
    return await open_session(settings, load_queries("matching")["prepare_session"])


class MatchJob:
    """Matches batches. Without `lingers`, as in `drain`, each run ends as soon as the inbox is empty."""

    def __init__(
        self,
        connection: Connection,
        kinds: TargetKinds,
        delivering: DeliverJob,
        lookups: LookupJob,
        *,
        lingers: bool,
    ) -> None:
        self._connection = connection
        self._delivering = delivering
        self._lookups = lookups
        self._lingers = lingers
        self._doorbell = Doorbell(connection)
        self._index = InboxIndex()
        self._routes = RouteCache(kinds)
        self._hooks = {kind.after_matching for kind in kinds.values() if kind.after_matching}

    async def look(self) -> bool:
        """Scans the inbox for new rows, and says whether there is work."""
        await self._index.refresh(self._connection)
        if self._index.has_due_lookups:
            self._lookups.wake()
        if not self._index.has_work and monotonic() - self._routes.read_at > TICK_SECONDS:
            # Nothing else would report a new alias's or exposure's bad filter before the next event.
            await self._routes.read_changes(self._connection)
            await self._routes.aliases(self._connection)
            await self._routes.exposures(self._connection)
            await self._routes.disable_rejected(self._connection)
        return self._index.has_work

    async def wait_for_work(self, seconds: float = float("inf")) -> bool:
        deadline = monotonic() + seconds
        while monotonic() < deadline:
            if await self._doorbell.wait() and await self.look():
                return True
        return False

    async def run(self) -> None:
        await self._match_until_quiet()
        while self._lingers and await self.wait_for_work(LINGER_SECONDS):
            await self._match_until_quiet()

    async def _match_until_quiet(self) -> None:
        pause, quiet_at = 0.0, 0.0
        while True:
            if self._index.has_work:
                pause = await self._step()
                quiet_at = monotonic() + POLLING_SECONDS
                # Only the listener follows a trickle. The others help while there is a backlog.
                if pause and self._lingers and not self._doorbell.is_elected and not self._index.has_log_work:
                    return
            elif not self._doorbell.is_elected or monotonic() > quiet_at:
                return
            else:
                pause = min(max(1.5 * pause, _SHORTEST_PAUSE), _LONGEST_EMPTY_PAUSE)
            await asyncio.sleep(pause)
            await self._look_and_let_sending_catch_up()

    async def _look_and_let_sending_catch_up(self) -> None:
        """Scans the inbox, and pauses matching while the dispatcher's queues are full.

        Deliveries that don't fit in those queues must be read back from the table, which costs more than
        handing them over. The pause ends if the queues don't shrink, or once another store has an event.
        """
        began, store_count = monotonic(), len(self._index.backlog.stores)
        await self.look()
        excess = first_excess = self._delivering.excess_queued
        while excess > 0 and len(self._index.backlog.stores) == store_count > 0:
            await asyncio.sleep(_BACKPRESSURE_POLL_SECONDS)
            await self.look()
            excess = self._delivering.excess_queued
            if excess >= first_excess or monotonic() - began > _LONGEST_BACKPRESSURE_SECONDS:
                return

    async def _step(self) -> float:
        """Matches one batch, and returns the seconds to pause before the next scan."""
        connection, index = self._connection, self._index
        if index.backlog.size > EVENTS_IN_A_BATCH:
            await self._doorbell.announce_backlog()
            await self._delivering.get_ready()
        events = (
            await match_batch(connection, index, self._routes, self._delivering) if index.backlog.size else []
        )
        if index.has_due_lookups:
            self._lookups.wake()
        # This lets what was handed over be sent before anything else is done.
        await asyncio.sleep(0)
        await self._doorbell.stay_awake()
        if index.has_log_work:
            await rematch_batch(connection, self._routes)
            await self._routes.disable_rejected(connection)
        for hook in self._hooks:
            await hook(connection, events)
        if index.backlog.size:
            return 0.0
        return (
            min(max(len(events) * _PAUSE_FOR_AN_EVENT, _SHORTEST_PAUSE), _LONGEST_PAUSE) if events else 0.01
        )
