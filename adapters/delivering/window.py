"""One subscriber's share of a dispatcher: its queue, its attempts in flight, and their outcomes."""

import logging
import time
from collections import deque
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

from rowcast.adapters.delivering.courier_cache import Setup
from rowcast.adapters.delivering.lease import Claimed
from rowcast.adapters.delivering.target_kinds import BatchCourier
from rowcast.adapters.delivering.waking import DueSubscriber
from rowcast.core.delivery.attempts import AttemptRecord, DueDelivery, Outcome, record_attempt
from rowcast.core.delivery.batches import in_lines, must_split, record_batch, record_split, take_batch
from rowcast.core.delivery.endpoint_health import EndpointHealth
from rowcast.core.delivery.slots import ClaimRequest, SlotGrant

logger = logging.getLogger(__name__)
FIRST_CLAIM = 32
LARGEST_CLAIM = 1000
# More than any subscriber's max_concurrency.
_ALL_SLOTS = 1_000_000
# If a rate limit delays the next start by no more than this, the queue waits in memory. For a longer delay it
# is given back to the table, and the workers' regular search finds the subscriber again.
_LONGEST_GAP_SECONDS = 1.0
# Timers fire late, so a rate limit may make up for this much lost time.
_TIMER_SLACK = 0.002
# Claims page through the due deliveries with a cursor. A delivery can fall due behind that cursor, so it is
# reset this often.
_CURSOR_SECONDS = 1.0


@dataclass(slots=True, eq=False)
class Window:
    owner: DueSubscriber
    # None until the first grant, and from an edit until the next.
    setup: Setup | None = None
    health: EndpointHealth = field(default_factory=EndpointHealth)
    reset_count: int = -1
    reason_to_disable: str | None = None
    # The time for which a wake-up has been set.
    alarm_at: float = 0.0

    # The most deliveries in one request.
    max_events: int = 1
    # Whether it has claimed deliveries with an ordering key. They keep it when an edit turns order off.
    has_claimed_lines: bool = False

    is_exclusive: bool = False
    slots: int = 0
    slots_wanted: int = 0
    # The slots that the database records as this dispatcher's. It exceeds `slots` after a grant shrinks.
    slots_held: int = 0
    refusal_count: int = 0
    is_waiting_to_ask: bool = False

    queue: deque[DueDelivery] = field(default_factory=deque)
    in_flight: int = 0
    is_offered: bool = False
    # Whether an attempt has ended in this window, and the last did so without a timeout.
    is_answering: bool = False
    # The deliveries started since the dispatcher's last sweep.
    started_count: int = 0
    queued_at_last_sweep: int = 0
    idle_sweeps: int = 0
    # Its endpoint doesn't keep up, so its deliveries wait in the database and not here.
    is_slow: bool = False

    # Whether the database may have due deliveries that nobody has claimed.
    has_backlog: bool = False
    is_claim_overdue: bool = False
    claim_size: int = FIRST_CLAIM
    cursor: tuple[datetime, str] | None = None
    rewind_at: float = 0.0

    # What is yet to be saved.
    records: list[AttemptRecord] = field(default_factory=list)
    returned_ids: list[str] = field(default_factory=list)
    has_new_health: bool = False
    must_wake_others: bool = False
    # Another transaction has locked the subscriber's state, so nothing is saved before this time.
    locked_until: float = 0.0

    @property
    def is_idle(self) -> bool:
        return not (self.queue or self.in_flight or self.has_backlog)

    @property
    def is_ordered(self) -> bool:
        """Whether a delivery may have to wait for an earlier one of its resource."""
        subscriber = self.setup and self.setup.subscriber
        return self.has_claimed_lines or bool(subscriber and (subscriber.ordered or subscriber.coalesce_ms))

    @property
    def slots_needed(self) -> int:
        # Asking for a few more than it can use now saves asking again at the next delivery.
        return _ALL_SLOTS if self.has_backlog else 2 * (len(self.queue) + self.in_flight) + 2

    @property
    def can_start(self) -> bool:
        """Whether it has a delivery and a free slot. An endpoint that is being probed gets one at a time."""
        if self.in_flight and self.health.outage_events and self.health.probing:
            return False
        return self.in_flight < self.slots and bool(self.queue)

    def is_held(self, now: float) -> bool:
        """Whether nothing will start for so long that its deliveries are better left in the database."""
        health = self.health
        return (
            health.resume_at > now
            or health.next_start_at > now + _LONGEST_GAP_SECONDS
            or self.reason_to_disable is not None
            or (self.setup is not None and not self.setup.subscriber.enabled)
        )

    def wants_slots(self) -> bool:
        """Whether to ask for a first grant or a larger one, or to release slots beyond its grant."""
        if self.is_idle:
            return False
        if self.setup is None or self.in_flight <= self.slots < self.slots_held:
            return True
        usable = _ALL_SLOTS if self.has_backlog else len(self.queue) + self.in_flight
        return self.slots_wanted < min(usable, self.setup.subscriber.max_concurrency)

    def take_grant(self, grant: SlotGrant, setup: Setup, now: float) -> None:
        # Take the stored health, which may reflect another worker's failures or a test ping. The window keeps
        # its own only if that has unsaved changes and nobody has reset it since.
        if grant.reset_count != self.reset_count or not self.has_new_health:
            self.health = grant.health.restore(now) if grant.health else EndpointHealth()
            self.reset_count, self.has_new_health = grant.reset_count, False
        elif grant.health and grant.health.held_reason == "retry_after":
            self.health.hold(now + grant.health.resume_in, "retry_after")
        self.setup, self.slots, self.slots_held = setup, grant.granted, grant.held
        self.is_exclusive = grant.is_exclusive
        max_events = setup.subscriber.batch.max_events if setup.subscriber.batch else 1
        if max_events < self.max_events and self.queue:
            # A resource's deliveries that were claimed for one batch must not go side by side.
            self.give_back()
            self.has_backlog = True
        self.max_events = max_events
        self.claim_size = max(self.claim_size, 2 * max_events)

    def give_back(self, keep: int = 0) -> None:
        """Leaves all but the first few queued deliveries to be claimed again."""
        while len(self.queue) > keep:
            self.returned_ids.append(self.queue.pop().id)
        self.cursor = None

    def wants_claim(self, now: float) -> bool:
        if not (self.has_backlog and self.slots and self.setup) or self.returned_ids or self.is_held(now):
            return False
        if self.health.probing:
            return not (self.queue or self.in_flight or self.records)
        return len(self.queue) <= self.claim_size // 2 or self.is_claim_overdue

    def claim_request(self, most: int, now: float) -> ClaimRequest:
        if now > self.rewind_at:
            self.cursor, self.rewind_at = None, now + _CURSOR_SECONDS
        # A wake-up that comes during the claim sets this again.
        self.has_backlog = self.is_claim_overdue = False
        after_due_at, after_id = self.cursor or (None, "")
        size = min(self.claim_size, most)
        request = ClaimRequest(self.owner.id, after_due_at, after_id, size, self.health.probing)
        assert self.setup
        subscriber = self.setup.subscriber
        if subscriber.batch or subscriber.coalesce_ms:
            request.size = max(size - size % self.max_events, self.max_events)
            request.max_events, request.coalesce_ms = self.max_events, subscriber.coalesce_ms
            request.max_wait_ms = subscriber.batch.max_wait_ms if subscriber.batch else 0
        return request

    def take_claim(self, request: ClaimRequest, claimed: Claimed) -> None:
        self.queue += in_lines(claimed.deliveries) if self.max_events > 1 else claimed.deliveries
        self.returned_ids += claimed.without_event
        self.has_claimed_lines |= any(delivery.ordering_key for delivery in claimed.deliveries)
        is_full = claimed.row_count >= (1 if request.is_probe else request.size)
        self.has_backlog |= is_full or request.after_due_at is not None
        # In a backlog, the cursor steps over the dead index entries of what has been delivered.
        self.cursor = claimed.last if is_full and not request.is_probe else None
        if is_full and not self.is_slow:
            self.claim_size = min(2 * self.claim_size, LARGEST_CLAIM)

    def start(self, now: float) -> DueDelivery | list[DueDelivery]:
        """Takes what the next request carries off the queue: a delivery, or a batch."""
        assert self.setup
        if rate_limit := self.setup.subscriber.rate_limit:
            self.health.next_start_at = max(self.health.next_start_at, now - _TIMER_SLACK) + 1 / rate_limit
            self.has_new_health = True
        self.in_flight += 1
        if not (courier := self.setup.batch_courier):
            self.started_count += 1
            return self.queue.popleft()
        max_events = 1 if self.health.probing else self.max_events
        batch, must_wait = take_batch(self.queue, max_events, partial(_size_in_batch, courier))
        self.returned_ids += [delivery.id for delivery in must_wait]
        self.started_count += len(batch)
        return batch

    async def attempt(
        self, load: DueDelivery | list[DueDelivery], setup: Setup, disable_after: float
    ) -> None:
        began, was_probe = time.monotonic(), self.health.probing
        batch, first = (load, load[0]) if isinstance(load, list) else (None, load)
        try:
            if batch and setup.batch_courier:
                outcome = await setup.batch_courier.attempt_batch(batch)
            else:
                outcome = await setup.courier.attempt(first)
        except Exception as error:
            logger.exception("An attempt crashed", extra={"subscriber": self.owner.id, "delivery": first.id})
            outcome = Outcome("internal", error_detail=type(error).__name__)
        now, ended_at = time.monotonic(), time.time()
        started_at = ended_at - (now - began)
        self.in_flight -= 1
        self.is_answering = outcome.error != "timeout"
        if not batch:
            self.records.append(record_attempt(first, outcome, setup.policy, started_at, ended_at))
        elif must_split(batch, outcome):
            self.records += record_split(batch, started_at)
            return
        else:
            self.records += record_batch(batch, outcome, setup.policy, started_at, ended_at)

        health = self.health
        if (outcome.error or health.failure_count) and setup.has_endpoint and outcome.wait_seconds is None:
            health.note(first.event.id, outcome, now, was_probe=was_probe)
            self.has_new_health = True
            self.reason_to_disable = self.reason_to_disable or health.reason_to_disable(
                outcome, now, disable_after
            )
            if health.probing or self.is_held(now):
                self.give_back()


def _size_in_batch(courier: BatchCourier, delivery: DueDelivery) -> int:
    try:
        return courier.size_in_batch(delivery)
    except Exception:
        # The attempt meets the same fault, and reports it.
        return 0
