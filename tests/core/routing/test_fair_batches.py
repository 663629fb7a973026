import itertools
import random
from types import SimpleNamespace

import pytest

from rowcast.core.routing import backlog as backlog_module
from rowcast.core.routing.backlog import Backlog
from rowcast.core.routing.fair_batch import STORE_SECONDS, FairBatch
from rowcast.core.routing.gaps import Gaps

TABLES = (1 << 40, -(5 << 40))


class Plan:
    """Stands in for BatchPlan, with a clock on which each event takes its `seconds`."""

    def __init__(self):
        self.deliveries, self.positions, self.now = [], [], 0.0

    def add(self, position, event, *, is_fault):
        self.positions.append(position)
        self.now += event.seconds


def event(store, key=0, earlier=None, seconds=0.0):
    return SimpleNamespace(store=store, key=key, earlier=earlier, seconds=seconds)


def batches(events, gone=()):
    backlog = Backlog()
    for position, each in events.items():
        backlog.add(each.store, [position], [each.key], {position: each.earlier} if each.earlier else {})
    while backlog.size:
        size, batch, plan = backlog.size, FairBatch(backlog, backlog.choose()), Plan()
        rows = {position: (events[position], False) for position in batch.positions if position not in gone}
        batch.fill(plan, rows, lambda plan=plan: plan.now)
        batch.finish()
        assert backlog.size < size
        yield plan.positions


def must_keep_order(first, second):
    if first.store == second.store:
        return True
    if not (first.key and second.key) or first.key >> 40 != second.key >> 40:
        return False
    rows = [{key & (1 << 40) - 1 for key in (each.key, each.earlier) if key} for each in (first, second)]
    return 1 in rows[0] | rows[1] or bool(rows[0] & rows[1] - {0})


@pytest.mark.parametrize("seed", range(40))
def test_every_row_is_matched_once_and_no_barrier_is_crossed(seed, monkeypatch):
    monkeypatch.setattr(backlog_module, "EVENTS_IN_A_BATCH", 12)
    monkeypatch.setattr(backlog_module, "_SMALLEST_SHARE", 3)
    dice, events = random.Random(seed), {}
    for position in dice.sample(range(1, 200), 120):
        table = dice.choice(TABLES)
        key = dice.choices([0, table, table | 1, table | dice.randrange(2, 40)], [3, 3, seed % 2, 40])[0]
        earlier = table | dice.randrange(2, 40) if key & ~table > 1 and dice.random() < 0.1 else None
        store = dice.choices("abcdef", [30, 10, 3, 1, 1, 1])[0]
        events[position] = event(store, key, earlier, dice.choice([0, 0, STORE_SECONDS / 2]))
    gone = set(dice.sample(list(events), 10))

    order = list(itertools.chain.from_iterable(batches(events, gone)))
    assert sorted(order) == sorted(events.keys() - gone)
    for earlier, later in itertools.combinations(order, 2):
        assert earlier < later or not must_keep_order(events[earlier], events[later])


def test_a_store_with_costly_filters_is_cut_short_and_the_others_are_not():
    events = {position: event("costly", seconds=STORE_SECONDS * 3) for position in range(1, 30)}
    first, *rest = batches(events | {30: event("quiet")})
    assert first == [1, 30]
    assert rest == [[position] for position in range(2, 30)]


@pytest.mark.parametrize("seed", range(20))
def test_scans_of_the_gaps_find_each_late_row_once(seed):
    dice, gaps, committed, found = random.Random(seed), Gaps(), set(), []
    open_positions, last = [], 0
    while last < 300 or open_positions or len(found) < len(committed):
        taken = dice.randrange(10) if last < 300 else 0
        open_positions += range(last + 1, last + 1 + taken)
        last += taken
        dice.shuffle(open_positions)
        committed.update(open_positions.pop() for _ in range(min(len(open_positions), dice.randrange(8))))
        seen = sorted(p for p in committed if any(first <= p <= end for first, end in gaps.ranges))[:5]
        gaps.note_scan(seen, seen[-1] if len(seen) == 5 else last)
        found += seen
        gaps.close_through(min([*open_positions, *(committed - set(found))], default=last + 1) - 1)
    assert sorted(found) == list(range(1, last + 1))
    assert not gaps


def test_batches_stay_large_when_rows_keep_moving_between_stores():
    dice = random.Random(1)
    events = {at: event(dice.randrange(100), TABLES[0] | dice.randrange(2, 2000)) for at in range(1, 30_001)}
    sizes = [len(batch) for batch in batches(events | {30_001: event("quiet")})]
    assert sum(sizes) == 30_001
    assert len(sizes) < 25
