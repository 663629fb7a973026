"""The tasks that make attempts. Stores take turns at them, and so do the subscribers within a store."""

import asyncio
import resource
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic

from rowcast.adapters.delivering.courier_cache import Setup
from rowcast.adapters.delivering.window import Window
from rowcast.core.delivery.attempts import DueDelivery
from rowcast.core.delivery.socket_shares import SOCKETS_WITHOUT_AN_ANSWER, may_open_socket

MOST_SOCKETS = 8000
# File descriptors that are kept for database connections, listening sockets and the like.
_OTHER_FILES = 64
# Runners are added a few in each turn of the event loop. Fast endpoints are then served by few connections,
# and a thousand new ones don't stall everything else.
_NEW_RUNNERS_AT_ONCE = 16
_STARVED_RETRY_SECONDS = 0.1
# A subscriber's few deliveries start together, so that their outcomes can be saved together.
_STARTS_IN_A_TURN = 8


@dataclass(slots=True, eq=False)
class _Store:
    id: str | None
    # Its windows that can start an attempt.
    windows: deque[Window] = field(default_factory=deque)
    in_flight: int = 0


_Start = tuple[_Store, Window, Setup, DueDelivery | list[DueDelivery]]


def socket_budget() -> int:
    """The sender may keep a quarter of the open files for idle connections. Attempts get most of the rest."""
    open_files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return MOST_SOCKETS if open_files < 0 else max(8, min(MOST_SOCKETS, open_files * 3 // 4 - _OTHER_FILES))


class Runners:
    def __init__(self, disable_after: float, on_attempt_ended: Callable[[Window], None]) -> None:
        self._disable_after = disable_after
        self._on_attempt_ended = on_attempt_ended
        self._loop = asyncio.get_running_loop()
        self._tasks: set[asyncio.Task[None]] = set()
        self._stores: dict[str | None, _Store] = {}
        self._turns: deque[_Store] = deque()
        # Windows that were refused a socket.
        self._starved: deque[Window] = deque()
        self._sockets = socket_budget()
        self._is_growing = False
        self._is_retrying = False
        self._allowed_until = 0.0
        self.in_flight = 0
        self.started_count = 0

    def allow_until(self, moment: float) -> None:
        """Lets attempts start until `moment`. The dispatcher extends it each time it renews its lease."""
        self._allowed_until = moment
        self._grow_soon()

    def offer(self, window: Window) -> None:
        """Call this whenever the window may have become able to start an attempt."""
        self._enqueue(window)
        self._grow_soon()

    async def cancel(self) -> None:
        self._allowed_until = 0.0
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _enqueue(self, window: Window, *, keeps_turn: bool = False) -> None:
        if window.is_offered or not window.can_start:
            return
        window.is_offered = True
        store_id = window.owner.store_id
        store = self._stores.get(store_id) or self._stores.setdefault(store_id, _Store(store_id))
        if not store.windows:
            self._turns.append(store)
        if keeps_turn:
            store.windows.appendleft(window)
        else:
            store.windows.append(window)

    def _offer_again(self, window: Window) -> None:
        window.is_offered = False
        self.offer(window)

    def _grow_soon(self) -> None:
        if self._turns and not self._is_growing:
            self._is_growing = True
            self._loop.call_soon(self._grow)

    def _grow(self) -> None:
        self._is_growing = False
        for _ in range(_NEW_RUNNERS_AT_ONCE):
            if (start := self._next()) is None:
                return
            task = self._loop.create_task(self._run(start))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        self._grow_soon()

    async def _run(self, start: _Start | None) -> None:
        while start:
            store, window, setup, load = start
            await window.attempt(load, setup, self._disable_after)
            self.in_flight -= 1
            store.in_flight -= 1
            # The freed socket goes first to a window that has been waiting for one.
            if self._starved:
                self._offer_again(self._starved.popleft())
            self._enqueue(window)
            self._forget_if_idle(store)
            self._on_attempt_ended(window)
            start = self._next()

    def _next(self) -> _Start | None:
        now = monotonic()
        while self._turns and now < self._allowed_until:
            store = self._turns.popleft()
            window = store.windows.popleft()
            if store.windows:
                self._turns.append(store)
            if (setup := window.setup) and self._may_start(store, window, now):
                queued = len(window.queue)
                load = window.start(now)
                self.in_flight += 1
                self.started_count += queued - len(window.queue)
                store.in_flight += 1
                window.is_offered = False
                keeps_turn = not setup.batch_courier and window.started_count % _STARTS_IN_A_TURN > 0
                self._enqueue(window, keeps_turn=keeps_turn)
                self._grow_soon()
                return store, window, setup, load
            if not setup:
                window.is_offered = False
            self._forget_if_idle(store)
        return None

    def _may_start(self, store: _Store, window: Window, now: float) -> bool:
        """A window that must only wait, for its rate limit or for a socket, is offered again by itself."""
        awaits_answer = (
            window.in_flight and not window.is_answering and self.in_flight >= SOCKETS_WITHOUT_AN_ANSWER
        )
        if awaits_answer or not window.can_start or window.is_held(now):
            window.is_offered = False
        elif now < window.health.next_start_at:
            self._loop.call_later(window.health.next_start_at - now, self._offer_again, window)
        elif may_open_socket(
            total=self._sockets,
            in_use=self.in_flight,
            by_store=store.in_flight,
            by_subscriber=window.in_flight,
        ):
            return True
        else:
            self._starved.append(window)
            if not self._is_retrying:
                self._is_retrying = True
                self._loop.call_later(_STARVED_RETRY_SECONDS, self._retry_starved)
        return False

    def _retry_starved(self) -> None:
        self._is_retrying = False
        while self._starved:
            self._offer_again(self._starved.popleft())

    def _forget_if_idle(self, store: _Store) -> None:
        if not store.in_flight and not store.windows:
            del self._stores[store.id]
