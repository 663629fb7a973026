"""The deliver job: it serves one subscriber for a while, keeping its window full and its outcomes saved."""

import asyncio
import contextlib
import logging
import time
from collections import Counter
from collections.abc import Callable

import msgspec
import psycopg

from rowcast.adapters.delivering.lease import Lease, Report
from rowcast.adapters.delivering.send_window import SendWindow
from rowcast.adapters.delivering.services import Courier, Services
from rowcast.core.delivery.attempts import AttemptRecord
from rowcast.core.delivery.endpoint_health import SavedHealth
from rowcast.core.delivery.subscribers import Subscriber

logger = logging.getLogger(__name__)
# Batches grow while the endpoint keeps up, and shrink when they go stale in the queue.
SMALLEST_BATCH = 64
LARGEST_BATCH = 1000
# After this the subscriber goes back to the queue, so that load spreads to workers that have joined.
TURN_SECONDS = 120
# Edits, pauses and erasures take hold within this time, as does noticing a missed nudge.
CHECK_SECONDS = 0.25
QUEUE_LIFE_SECONDS = 1.0
REPORT_SECONDS = 0.03


class DeliverJob:
    def __init__(
        self,
        services: Services,
        subscriber_id: str,
        open_courier: Callable[[Subscriber], Courier],
        should_stop: Callable[[], bool],
        linger_seconds: float,
    ) -> None:
        self.attention = asyncio.Event()
        self._subscriber_id = subscriber_id
        self._open_courier = open_courier
        self._should_stop = should_stop
        self._linger_seconds = linger_seconds
        self._lease = Lease(services.database, subscriber_id)
        self._window = SendWindow(services.settings, lambda: self._lease.is_safe, self.attention)
        self._resets: int | None = None
        self._unhandled: Report | None = None
        self._subscriber_json = ""
        self._batch_size = SMALLEST_BATCH
        self._filled_at = 0.0
        self._busy_at = time.monotonic()
        self._turn_ends_at = self._busy_at + TURN_SECONDS

    async def take_lease(self) -> bool:
        self._unhandled = await self._report()
        return self._unhandled is not None

    async def run(self) -> None:
        try:
            while (pause := await self._step_through_outages()) is not None:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(pause):
                        await self.attention.wait()
        finally:
            await self._window.cancel()
        await self._lease.release()

    async def _step_through_outages(self) -> float | None:
        """Outcomes are kept over a short loss of the database, which spares the receiver their repeats."""
        try:
            return await self._step()
        except psycopg.OperationalError:
            if not self._lease.is_safe:
                raise
            self._window.drop_queue()
            self._lease.rewind()
            await asyncio.sleep(CHECK_SECONDS)
            return 0

    async def _step(self) -> float | None:
        """Gives the longest pause before the next step, or None when the job is over."""
        self.attention.clear()
        window = self._window
        report, self._unhandled = self._unhandled or await self._report(), None
        if report is None:
            logger.warning("Lost the lease on a subscriber", extra={"subscriber": self._subscriber_id})
            return None
        if window.reason_to_disable and window.subscriber.enabled:
            await self._lease.disable(window.subscriber, window.reason_to_disable)

        now = time.monotonic()
        if (
            self._should_stop()
            or now > self._turn_ends_at
            or window.reason_to_disable
            or not window.subscriber.enabled
        ):
            window.drop_queue()
            return REPORT_SECONDS if window.in_hand else None

        is_due = report.due_in is not None and report.due_in <= 0
        if is_due and await self._refill():
            return 0
        if window.in_hand:
            self._busy_at = now
            ending_soon = not window.queue and now - self._filled_at < CHECK_SECONDS
            return REPORT_SECONDS if ending_soon else CHECK_SECONDS
        return self._idle_pause(report.due_in, now)

    def _idle_pause(self, due_in: float | None, now: float) -> float | None:
        """Staying for a moment saves a new job when more comes soon."""
        left = self._busy_at + self._linger_seconds - now
        if left <= 0:
            return None
        if due_in is None:
            return left
        return min(max(due_in, self._window.health.resume_at - time.time(), 0.001), left)

    async def _report(self) -> Report | None:
        window = self._window
        records = window.records[:]
        health = SavedHealth.of(window.health, time.time()) if records else None
        report = await self._lease.report(records, self._resets, health)
        if report is None:
            return None
        del window.records[: len(records)]
        window.in_hand.difference_update(record.id for record in records)
        self._log_failures(records)
        # Handing over waits for every attempt in flight, which a slow endpoint would make a long stall.
        if any(record.duration_ms > 1000 for record in records):
            self._turn_ends_at = time.monotonic() + TURN_SECONDS

        if report.subscriber != self._subscriber_json:
            self._subscriber_json = report.subscriber
            subscriber = msgspec.json.decode(report.subscriber, type=Subscriber)
            window.configure(subscriber, self._open_courier(subscriber))
            window.drop_queue()
            self._lease.rewind()
        # With nothing unsaved, the database may know better: of a resume, a test or a manual retry.
        if not window.in_hand or report.resets != self._resets:
            self._resets = report.resets
            window.health = msgspec.json.decode(report.saved_health, type=SavedHealth).restore(time.time())
        return report

    async def _refill(self) -> bool:
        """Says whether to look again at once."""
        window = self._window
        if window.queue and time.monotonic() - self._filled_at > QUEUE_LIFE_SECONDS:
            self._batch_size = max(SMALLEST_BATCH, self._batch_size // 4)
            window.drop_queue()
            self._lease.rewind()
        if window.is_paused:
            return False
        if window.health.probing:
            if not window.in_hand:
                window.add(await self._lease.take_probe())
            return False
        if len(window.queue) > (window.refill_at or 0):
            return False

        deliveries, more = await self._lease.take_due(self._batch_size, window.in_hand)
        if window.is_paused or window.health.probing:
            self._lease.rewind()
            return False
        self._filled_at = time.monotonic() if deliveries else self._filled_at
        # A whole batch is left to send while the next is fetched, so that the window never runs dry.
        window.refill_at = self._batch_size if more else None
        window.add(deliveries)
        if more:
            self._batch_size = min(2 * self._batch_size, LARGEST_BATCH)
        return more and len(window.queue) <= (window.refill_at or 0)

    def _log_failures(self, records: list[AttemptRecord]) -> None:
        for (error, status), count in Counter((r.error, r.status) for r in records if r.error).items():
            fields = {"subscriber": self._subscriber_id, "error": error, "count": count}
            if status == "failed":
                logger.warning("Deliveries became dead letters", extra=fields)
            else:
                logger.info("Attempts failed and will be retried", extra=fields)
