"""How many of a store's queued events the next lookup takes, and when."""

from typing import NamedTuple

import msgspec

# A store's step should take about this long, so that stores take turns often.
STEP_SECONDS = 0.05
LARGEST_BATCH = 200
_GROWTH = 4
_LONGEST_WAIT_SECONDS = 15
# A little under the slow tier's timeout, part of which passes before a lookup starts.
_STALLED_SECONDS = 0.8


class Tier(NamedTuple):
    """Stores are grouped by how long their lookups take, so that none waits for a much slower one."""

    name: str
    most_events: int
    timeout_seconds: float
    claim_seconds: float


QUICK = Tier("quick", most_events=2000, timeout_seconds=0.5, claim_seconds=5)
SLOW = Tier("slow", most_events=1, timeout_seconds=1, claim_seconds=5)
STALLED = Tier("stalled", most_events=1, timeout_seconds=30, claim_seconds=35)


class Step(msgspec.Struct):
    """One store's turn at its queue, as `rowcast.finish_lookups` takes it."""

    store_id: str
    batch_size: int
    failure_count: int
    error: str | None
    is_stalled: bool = False
    wait_seconds: float = 0
    # The range of positions that is done, and how many events it holds.
    first: int = 0
    last: int = 0
    count: int = 0

    def succeed(self, positions: list[int], seconds: float) -> None:
        self.failure_count, self.error = 0, None
        self._note_stall(seconds)
        if not positions:
            return
        self.first, self.last, self.count = positions[0], positions[-1], len(positions)
        if seconds > 2 * STEP_SECONDS:
            self.batch_size = max(1, int(self.count * STEP_SECONDS / seconds))
        elif seconds < STEP_SECONDS or self.batch_size == 1:
            self.batch_size = min(self.batch_size * _GROWTH, LARGEST_BATCH)

    def fail(self, error: str, seconds: float) -> None:
        """A failed batch is tried again at once, an event at a time, to free those before the bad one."""
        was_stalled = self.is_stalled
        self._note_stall(seconds)
        # A store that has just stalled is tried again at once, with the longer timeout.
        if self.batch_size == 1 and (was_stalled or not self.is_stalled):
            self.wait_seconds = min(2 ** min(self.failure_count, 10), _LONGEST_WAIT_SECONDS)
            self.failure_count += 1
            self.error = error
        self.batch_size = 1

    def postpone(self) -> None:
        self.wait_seconds = _LONGEST_WAIT_SECONDS

    def _note_stall(self, seconds: float) -> None:
        self.is_stalled = self.batch_size == 1 and seconds > _STALLED_SECONDS
