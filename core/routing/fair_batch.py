"""Fills a batch's plan in the inbox's order, and cuts short each store that has used up its budget."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from itertools import takewhile

from rowcast.core.events.event import LoggedEvent
from rowcast.core.routing.backlog import EVENTS_IN_A_BATCH, Backlog
from rowcast.core.routing.barriers import Barriers
from rowcast.core.routing.batch_plan import BatchPlan

# What one store may use in a batch. Once all stores together have used twice that, the limit for each drops
# to a fiftieth of it, so that the batch ends soon.
STORE_SECONDS = 0.1
STORE_DELIVERIES = 3000
_BATCH_BUDGETS = 2
_LATE_BUDGET = 0.02


@dataclass(slots=True)
class _Turn:
    store_id: str
    # How many of the store's oldest rows are done with: matched now, or gone from the inbox.
    done: int = 0
    # The fraction of its budget that the store has used. Each row is charged for its time or for its
    # deliveries, whichever is the larger fraction.
    spent: float = 0.0
    is_cut: bool = False
    is_over_budget: bool = False


class FairBatch:
    """The rows that `Backlog.choose` has shared out."""

    def __init__(self, backlog: Backlog, shares: Mapping[str, int]) -> None:
        self._backlog = backlog
        self._shares = shares
        self._turns = [_Turn(store_id) for store_id in shares]
        self._entries = sorted(
            (position, index, turn)
            for turn in self._turns
            for index, position in enumerate(backlog.stores[turn.store_id].positions[: shares[turn.store_id]])
        )
        self.positions = [position for position, _, _ in self._entries]

    def drop_if_mostly_gone(self, present: Container[int]) -> bool:
        """Forgets the rows that another process has matched, if they are most of the batch."""
        gone = {
            id: sum(
                1 for _ in takewhile(lambda at: at not in present, self._backlog.stores[id].positions[:count])
            )
            for id, count in self._shares.items()
        }
        if sum(gone.values()) <= len(self.positions) / 2:
            return False
        for store_id, count in gone.items():
            if count:
                self._backlog.remove(store_id, count)
        return True

    def fill(
        self, plan: BatchPlan, rows: Mapping[int, tuple[LoggedEvent, bool]], clock: Callable[[], float]
    ) -> None:
        """`rows` gives the event at each position and whether it is a fault. Any other has left the inbox."""
        barriers = Barriers(self._backlog, self._shares)
        spent, before = 0.0, clock()
        for position, index, turn in self._entries:
            if not turn.is_cut and (row := rows.get(position)):
                turn.is_over_budget = turn.spent >= (1 if spent < _BATCH_BUDGETS else _LATE_BUDGET)
                turn.is_cut = turn.is_over_budget or (
                    bool(barriers.marks) and barriers.blocks(turn.store_id, index)
                )
                if not turn.is_cut:
                    count = len(plan.deliveries)
                    plan.add(position, row[0], is_fault=row[1])
                    now = clock()
                    cost = max(
                        (now - before) / STORE_SECONDS, (len(plan.deliveries) - count) / STORE_DELIVERIES
                    )
                    turn.spent += cost
                    spent += cost
                    before = now
            if not turn.is_cut:
                turn.done += 1
            elif len(self._turns) > 1 and position in rows:
                barriers.leave_waiting(turn.store_id, index)
                before = clock()

    @property
    def lagging_stores(self) -> list[str]:
        """Those that will still have rows waiting after this batch."""
        done = {turn.store_id: turn.done for turn in self._turns}
        return [id for id, store in self._backlog.stores.items() if len(store.positions) > done.get(id, 0)]

    def finish(self) -> None:
        """Call it once the plan has been committed."""
        blocked = sum(
            self._shares[turn.store_id] - turn.done for turn in self._turns if not turn.is_over_budget
        )
        self._backlog.note_batch(len(self.positions), blocked)
        for turn in self._turns:
            store = self._backlog.stores[turn.store_id]
            store.quota = min(2 * (turn.done if turn.is_over_budget else store.quota), EVENTS_IN_A_BATCH)
            self._backlog.remove(turn.store_id, turn.done)
