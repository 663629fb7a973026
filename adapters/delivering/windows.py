"""All of a dispatcher's windows, and which of them need something from the database.

There may be thousands, so only `sweep` looks at them all. Everything else works from short lists.
"""

import asyncio
import math
from collections.abc import Iterable
from time import monotonic

from rowcast.adapters.delivering.runners import Runners
from rowcast.adapters.delivering.waking import DueSubscriber
from rowcast.adapters.delivering.window import LARGEST_CLAIM, Window
from rowcast.core.delivery.attempts import DueDelivery

# Limits on the deliveries that wait in memory: in all, for one subscriber, and for one when memory is short.
MOST_QUEUED = 10_000
MOST_QUEUED_FOR_ONE = 4000
SHORT_QUEUE = 8
SWEEP_SECONDS = 0.5
# Outcomes wait this long for others to be saved with.
REPORT_SECONDS = 0.05
_RECORDS_WORTH_SAVING = 500
# With more windows than this, idle ones close at once: the next event is unlikely to be for the same one.
_MOST_LINGERING = 200
# A subscriber that falls due later than this is left to the workers' regular search.
_LONGEST_ALARM_SECONDS = 5
_ALARM_STEP_SECONDS = 0.02


class Windows:
    def __init__(self, disable_after: float) -> None:
        self.runners = Runners(disable_after, self._on_attempt_ended)
        self.by_id: dict[str, Window] = {}
        # Wakes the dispatcher. The three lists below hold the windows that need slots, need deliveries, or
        # have outcomes to save. They are dicts, to serve as ordered sets.
        self.attention = asyncio.Event()
        self.to_ask: dict[Window, None] = {}
        self.to_claim: dict[Window, None] = {}
        self.to_report: dict[Window, None] = {}
        self.report_at = math.inf
        self.is_closing = False
        self._taken_count = 0

    @property
    def queued_count(self) -> int:
        """How many deliveries wait in memory. Those given back are still counted until the next sweep."""
        return self._taken_count - self.runners.started_count

    def wake(self, subscribers: Iterable[DueSubscriber]) -> None:
        now = monotonic()
        for subscriber in subscribers:
            window = self._open(subscriber)
            window.has_backlog = True
            self.review(window, now)

    def wake_later(self, subscriber: DueSubscriber, delays: Iterable[float]) -> None:
        steps = {math.ceil(delay / _ALARM_STEP_SECONDS) for delay in delays if delay < _LONGEST_ALARM_SECONDS}
        for step in steps:
            asyncio.get_running_loop().call_later(step * _ALARM_STEP_SECONDS, self.wake, [subscriber])

    def wake_at(self, window: Window, moment: float, now: float) -> None:
        moment = max(moment, now + _ALARM_STEP_SECONDS / 2)
        # A time that is read from the database again shifts slightly. That must not set a second timer.
        if window.alarm_at <= now or abs(moment - window.alarm_at) > _ALARM_STEP_SECONDS:
            window.alarm_at = moment
            self.wake_later(window.owner, [moment - now])

    def room_for(self, subscriber_id: str) -> int:
        """How many new deliveries the matcher may hand over for this subscriber."""
        most = MOST_QUEUED_FOR_ONE if self.queued_count < MOST_QUEUED else SHORT_QUEUE
        if (window := self.by_id.get(subscriber_id)) is None:
            return most
        is_refused = window.refusal_count and not window.slots and window.is_exclusive
        return 0 if is_refused or (window.is_slow and window.has_backlog) else most - len(window.queue)

    def receive(self, subscriber: DueSubscriber, deliveries: list[DueDelivery], *, is_stale: bool) -> None:
        window = self._open(subscriber)
        window.queue += deliveries
        self.count_taken(len(deliveries))
        if is_stale:
            self.put_back(window)
        self.review(window, monotonic())

    def count_taken(self, count: int) -> None:
        self._taken_count += count

    def put_back(self, window: Window, keep: int = 0) -> None:
        if len(window.queue) > keep:
            window.give_back(keep)
            window.has_backlog = True

    def review(self, window: Window, now: float) -> None:
        """Puts a window on the lists that its state calls for. Call it after any change to the window."""
        if window.is_held(now) or self.is_closing:
            if (window.queue or window.has_backlog or window.returned_ids) and window.health.resume_at > now:
                self.wake_at(window, window.health.resume_at, now)
            window.give_back()
            window.has_backlog = False
            if not window.in_flight:
                self.report_soon(window)
        if window.returned_ids:
            self.report_soon(window)
        if window.wants_slots():
            self.to_ask[window] = None
            self.attention.set()
        if window.wants_claim(now):
            self.to_claim[window] = None
            self.attention.set()
        self.runners.offer(window)

    def ask_later(self, window: Window) -> None:
        """Asks again after a growing delay, for a window whose other slots another dispatcher holds."""
        if not window.is_waiting_to_ask:
            window.is_waiting_to_ask = True
            delay = min(0.1 * 2**window.refusal_count, 5)
            window.refusal_count = min(window.refusal_count + 1, 10)
            asyncio.get_running_loop().call_later(delay, self._ask_again, window)

    def report_soon(self, window: Window, delay: float = 0.0) -> None:
        self.to_report[window] = None
        if (moment := monotonic() + delay) < self.report_at:
            self.report_at = moment
            self.attention.set()

    def should_leave(self, window: Window, now: float) -> bool:
        """Whether the window should give up its slots and close.

        An idle one normally stays for two sweeps, so that a subscriber with frequent events need not ask for
        slots before each.
        """
        return window.is_idle and (
            len(self.by_id) > _MOST_LINGERING
            or self.is_closing
            or window.setup is None
            or window.is_held(now)
            or window.idle_sweeps >= 2
        )

    def close(self, window: Window) -> None:
        del self.by_id[window.owner.id]

    def sweep(self, now: float) -> None:
        """Does for every window what no event prompts. The dispatcher calls it every SWEEP_SECONDS."""
        queued_count = 0
        for window in self.by_id.values():
            started, window.started_count = window.started_count, 0
            window.idle_sweeps = 0 if started or window.in_flight else window.idle_sweeps + 1
            if window.queue or window.has_backlog:
                # This also notices a hold that began or ended with no attempt ending.
                self.review(window, now)
            self._trim_queue(window, started)
            self._list_overdue_work(window, started, now)
            queued_count += len(window.queue)
        self._taken_count = queued_count + self.runners.started_count

    def _trim_queue(self, window: Window, started: int) -> None:
        """Frees the memory of a queue that is not moving, but for what it would start in two seconds."""
        keep = max(SHORT_QUEUE, 2 * window.max_events, 4 * started)
        if not window.slots and window.refusal_count > 3:
            window.give_back()
            window.has_backlog = False
        elif window.queued_at_last_sweep > keep < len(window.queue):
            self.put_back(window, keep)
            window.is_slow, window.claim_size = True, min(keep // 2, LARGEST_CLAIM)
        elif started > window.claim_size:
            window.is_slow = False
        window.queued_at_last_sweep = len(window.queue)

    def _list_overdue_work(self, window: Window, started: int, now: float) -> None:
        if window.returned_ids or window.records or window.has_new_health or self.should_leave(window, now):
            self.report_soon(window)
        # New deliveries from the matcher must not keep older ones waiting in the database.
        window.is_claim_overdue = window.has_backlog and not window.is_slow and started > 0
        if window.is_claim_overdue:
            self.to_claim[window] = None
        # A subscriber that is never idle would otherwise keep its courier for ever.
        if window.setup and window.setup.expires_at < now and started:
            self.to_ask[window] = None

    def _open(self, subscriber: DueSubscriber) -> Window:
        return self.by_id.get(subscriber.id) or self.by_id.setdefault(subscriber.id, Window(subscriber))

    def _ask_again(self, window: Window) -> None:
        window.is_waiting_to_ask = False
        if not (window.queue or window.has_backlog):
            return
        if window.in_flight < window.slots:
            # More slots would be of no use yet.
            self.ask_later(window)
        else:
            self.to_ask[window] = None
            self.attention.set()

    def _on_attempt_ended(self, window: Window) -> None:
        if window.is_ordered or self.is_closing:
            # An ordered subscriber can't send a resource's next event until this outcome is saved.
            self.report_soon(window)
        elif (
            not (window.queue or window.in_flight)
            or window.records[-1].status != "delivered"
            or len(window.records) >= _RECORDS_WORTH_SAVING
        ):
            # Other successes wait for the next sweep, so that a subscriber's state is written less often.
            self.report_soon(window, REPORT_SECONDS)
        if window.has_new_health or (window.has_backlog and len(window.queue) <= window.claim_size // 2):
            self.review(window, monotonic())
