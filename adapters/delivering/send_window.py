"""A subscriber's attempts in flight, kept within its limits and its endpoint's health."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable

from rowcast.adapters.delivering.services import Courier
from rowcast.core.delivery.attempts import AttemptRecord, DueDelivery, Outcome, record_attempt
from rowcast.core.delivery.endpoint_health import EndpointHealth
from rowcast.core.delivery.retries import RetryPolicy
from rowcast.core.delivery.subscribers import Subscriber
from rowcast.core.settings import Settings

logger = logging.getLogger(__name__)
# Timers fire late, so a rate limit may make up for this much lost time.
_TIMER_SLACK = 0.002


class SendWindow:
    subscriber: Subscriber
    _courier: Courier
    _policy: RetryPolicy

    def __init__(self, settings: Settings, may_start: Callable[[], bool], attention: asyncio.Event) -> None:
        self._settings = settings
        self._may_start = may_start
        self._attention = attention
        self._lanes: set[asyncio.Task[None]] = set()
        self._timer: asyncio.TimerHandle | None = None
        self.health = EndpointHealth()
        self.reason_to_disable: str | None = None
        self.queue: deque[DueDelivery] = deque()
        # Attention is asked for when the queue has shrunk to this length.
        self.refill_at: int | None = None
        # Ids of all that is queued, in flight, or ended but not yet written down.
        self.in_hand: set[str] = set()
        self.records: list[AttemptRecord] = []

    def configure(self, subscriber: Subscriber, courier: Courier) -> None:
        self.subscriber, self._courier = subscriber, courier
        self._policy = RetryPolicy.of(subscriber, self._settings.retry_schedule)

    @property
    def is_paused(self) -> bool:
        """Held by Retry-After or until the next probe, as opposed to the rate limit's short gaps."""
        rate_limit = self.subscriber.rate_limit
        gap = 1 / rate_limit if rate_limit and not self.health.probing else 0
        return self.health.resume_at - time.time() > gap

    def add(self, deliveries: list[DueDelivery]) -> None:
        self.queue += deliveries
        self.in_hand.update(delivery.id for delivery in deliveries)
        self._open_lanes()

    def drop_queue(self) -> None:
        self.in_hand.difference_update(delivery.id for delivery in self.queue)
        self.queue.clear()

    async def cancel(self) -> None:
        self.drop_queue()
        if self._timer:
            self._timer.cancel()
        for lane in self._lanes:
            lane.cancel()
        await asyncio.gather(*self._lanes, return_exceptions=True)

    @property
    def _width(self) -> int:
        return 1 if self.health.probing else self.subscriber.max_concurrency

    def _open_lanes(self) -> None:
        while len(self._lanes) < self._width and (delivery := self._next()):
            self._lanes.add(asyncio.create_task(self._run_lane(delivery)))

    def _next(self) -> DueDelivery | None:
        if not self.queue or self.reason_to_disable or not self._may_start():
            return None
        now = time.time()
        if now < self.health.resume_at:
            if self._timer is None:
                self._timer = asyncio.get_running_loop().call_later(
                    self.health.resume_at - now, self._on_timer
                )
            return None
        if rate_limit := self.subscriber.rate_limit:
            self.health.resume_at = max(self.health.resume_at, now - _TIMER_SLACK) + 1 / rate_limit
        delivery = self.queue.popleft()
        if len(self.queue) == self.refill_at:
            self._attention.set()
        return delivery

    def _on_timer(self) -> None:
        self._timer = None
        self._open_lanes()

    async def _run_lane(self, first: DueDelivery) -> None:
        delivery: DueDelivery | None = first
        try:
            while delivery:
                await self._attempt(delivery)
                delivery = self._next() if len(self._lanes) <= self._width else None
        finally:
            self._lanes.discard(asyncio.current_task())
        # An ordered delivery holds up the next until it is written down. Nor should a backlog's end wait.
        if self.subscriber.ordered or (not self._lanes and len(self.records) > self._width):
            self._attention.set()

    async def _attempt(self, delivery: DueDelivery) -> None:
        started_at, was_probe = time.time(), self.health.probing
        try:
            outcome = await self._courier.attempt(delivery)
        except Exception as error:
            logger.exception(
                "An attempt crashed", extra={"subscriber": self.subscriber.id, "delivery": delivery.id}
            )
            outcome = Outcome("internal", error_detail=type(error).__name__)
        ended_at = time.time()
        self.records.append(record_attempt(delivery, outcome, self._policy, started_at, ended_at))
        # A flow's or function's failures say nothing about any one endpoint.
        if self.subscriber.kind == "subscription" and (outcome.error or self.health.failure_count):
            self._note_health(delivery, outcome, ended_at, was_probe)

    def _note_health(self, delivery: DueDelivery, outcome: Outcome, now: float, was_probe: bool) -> None:
        health, resume_at = self.health, self.health.resume_at
        health.note(delivery.event.id, outcome, now, was_probe=was_probe)
        self.reason_to_disable = self.reason_to_disable or health.reason_to_disable(
            outcome, now, self._settings.disable_after
        )
        if was_probe or health.probing or health.resume_at != resume_at or self.reason_to_disable:
            self.drop_queue()
            self._attention.set()
