"""The deliver job. It runs a dispatcher for as long as there is work, and a while longer."""

import asyncio
import contextlib
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable
from time import monotonic

import psycopg

from rowcast.adapters.delivering.dispatcher import Dispatcher
from rowcast.adapters.delivering.lease import LEASE_SECONDS, Lease, is_revocation, open_dispatcher_session
from rowcast.adapters.delivering.services import Services
from rowcast.adapters.delivering.target_kinds import TargetKinds, can_serve
from rowcast.adapters.delivering.waking import DueSubscriber
from rowcast.adapters.lingering import LINGER_SECONDS
from rowcast.adapters.postgres.database import Connection
from rowcast.core.delivery.attempts import DueDelivery
from rowcast.core.routing.batch_plan import NewDelivery

logger = logging.getLogger(__name__)
_RECONNECT_SECONDS = 0.25
_ENOUGH_QUEUED = 1500


class Handover:
    """A batch's deliveries that go from the matcher to this process's dispatcher without being read back.

    They are inserted as claimed, and are passed on only after that has committed.
    """

    def __init__(
        self, dispatcher: Dispatcher | None, kinds: TargetKinds, deliveries: Iterable[NewDelivery]
    ) -> None:
        self._dispatcher = dispatcher
        self._erasure_count = dispatcher.erasure_count if dispatcher else 0
        self._taken: dict[DueSubscriber, list[DueDelivery]] = {}
        # The subscribers with deliveries that were left for any worker to claim.
        self.left_over: set[str] = set()

        by_route = defaultdict(list)
        for delivery in deliveries:
            by_route[delivery.route].append(delivery)
        for route, new in by_route.items():
            room = 0
            # Only the claim query enforces order and merges updates. And after a period has ended, its
            # subscriber may be paused.
            must_be_claimed = route.ordered or route.coalesce_ms or route.end
            if dispatcher and not must_be_claimed and can_serve(kinds, route.kind, route.id):
                room = min(max(0, dispatcher.windows.room_for(route.id)), len(new))
                if route.batch and route.batch.max_wait_ms:
                    # What doesn't fill a batch waits in the table.
                    room -= room % route.batch.max_events
                for delivery in new[:room]:
                    delivery.claimed_by = dispatcher.lease.id
            if room:
                self._taken[DueSubscriber(route.id, route.kind, route.store_id)] = [
                    DueDelivery(each.id, each.event_type, 0, None, each.event) for each in new[:room]
                ]
            if len(new) > room:
                self.left_over.add(route.id)

    def complete(self) -> None:
        if dispatcher := self._dispatcher:
            # An erasure may have removed some of them since their commit.
            is_stale = dispatcher.erasure_count != self._erasure_count
            for subscriber, deliveries in self._taken.items():
                dispatcher.windows.receive(subscriber, deliveries, is_stale=is_stale)


class DeliverJob:
    """Starts and stops this worker's dispatcher. `on_lost` is called if its connection breaks."""

    def __init__(
        self, services: Services, kinds: TargetKinds, connection: Connection, on_lost: Callable[[], None]
    ) -> None:
        self._services = services
        self._kinds = kinds
        self._connection = connection
        self._on_lost = on_lost
        self._dispatcher: Dispatcher | None = None
        self._woken: set[DueSubscriber] = set()
        self._has_work = asyncio.Event()
        self._has_started = asyncio.Event()
        self._is_stopping = False

    @property
    def dispatcher_id(self) -> int | None:
        return self._dispatcher.lease.id if self._dispatcher else None

    @property
    def is_busy(self) -> bool:
        windows = self._dispatcher.windows.by_id.values() if self._dispatcher else ()
        return bool(self._woken) or any(not w.is_idle or w.records or w.returned_ids for w in windows)

    def wake(self, subscribers: Iterable[DueSubscriber]) -> bool:
        """Tells the dispatcher that these have due deliveries. False if this worker can serve none."""
        if self._services.settings.hold or self._is_stopping:
            return False
        ours = [each for each in subscribers if can_serve(self._kinds, each.kind, each.id)]
        if self._dispatcher:
            self._dispatcher.windows.wake(ours)
        elif ours:
            self._woken.update(ours)
            self._has_work.set()
        return bool(ours)

    def plan_handover(self, deliveries: Iterable[NewDelivery]) -> Handover:
        return Handover(None if self._is_stopping else self._dispatcher, self._kinds, deliveries)

    @property
    def excess_queued(self) -> int:
        """How many more deliveries wait in memory than are needed to keep the runners busy."""
        return self._dispatcher.windows.queued_count - _ENOUGH_QUEUED if self._dispatcher else 0

    async def get_ready(self) -> None:
        """Starts the job and waits for its dispatcher, so that a large batch can be handed over to it."""
        if not (self._dispatcher or self._services.settings.hold or self._is_stopping):
            self._has_started.clear()
            self._has_work.set()
            await self._has_started.wait()

    async def wait_for_work(self) -> None:
        await self._has_work.wait()

    def stop(self) -> None:
        self._is_stopping = True
        if self._dispatcher:
            self._dispatcher.wind_down()

    async def aclose(self) -> None:
        await self._connection.close()

    async def run(self) -> None:
        if self._is_stopping:
            return
        dispatcher = self._dispatcher = Dispatcher(
            self._services, self._kinds, await Lease.take(self._connection)
        )
        self._has_work.clear()
        self._has_started.set()
        dispatcher.windows.wake(self._woken)
        self._woken.clear()
        if self._is_stopping:
            dispatcher.wind_down()
        try:
            await self._dispatch(dispatcher)
        except psycopg.Error as error:
            if not is_revocation(error):
                raise
            logger.warning("Lost the lease on deliveries, which another worker will send")
        finally:
            self._dispatcher = None
            await dispatcher.windows.runners.cancel()
            with contextlib.suppress(psycopg.Error):
                await dispatcher.lease.end()

    async def _dispatch(self, dispatcher: Dispatcher) -> None:
        busy_at = monotonic()
        while True:
            try:
                await dispatcher.step()
            except psycopg.OperationalError:
                if not self._connection.closed:
                    raise
                await self._reconnect(dispatcher)
            if dispatcher.windows.by_id:
                busy_at = monotonic()
            elif self._is_stopping or monotonic() - busy_at > LINGER_SECONDS:
                return
            await dispatcher.pause()

    async def _reconnect(self, dispatcher: Dispatcher) -> None:
        """Reconnects only to save the outcomes still in memory, so that those events aren't sent again."""
        self.stop()
        self._on_lost()
        while True:
            try:
                self._connection = await open_dispatcher_session(self._services.settings)
            except psycopg.OperationalError:
                if not self.is_busy or monotonic() - dispatcher.lease.renewed_at > LEASE_SECONDS:
                    raise
                await asyncio.sleep(_RECONNECT_SECONDS)
            else:
                dispatcher.lease.connection = self._connection
                return
