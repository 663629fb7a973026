"""What `store_via` adds to the capture of a child row, with no worker running."""

import time
from collections.abc import Iterator

from benchmarks.contenders import install_rowcast
from benchmarks.plan import Plan
from benchmarks.results import Results
from benchmarks.rig import Rig

# A case is the option with which the children are tracked.
CASES = ("store_column", "store_via")
WORK = ("insert", "update", "single_updates", "cascade")
CHILDREN_OF_A_PARENT = 5
ROWS = 3000
# One measurement is short, so it is repeated more often than other scenarios' are.
REPEATS = 5


def _time_each_work(rig: Rig, case: str) -> Iterator[tuple[str, float]]:
    parents = ROWS // CHILDREN_OF_A_PARENT
    rig.run(f"parents.track_with_{case}")
    rig.run("parents.empty")
    rig.run("parents.add_parents", count=parents)
    for work in WORK:
        rig.run("rowcast.empty_inbox")
        started_at = time.monotonic()
        rig.run(f"parents.{work}", count=ROWS, parents=parents)
        yield work, (time.monotonic() - started_at) / ROWS * 1e6


def store_via(rig: Rig, plan: Plan, results: Results) -> None:
    """The figures are of capture alone: the time that the same writes take untracked is taken off."""
    rig.reset()
    install_rowcast(rig)
    rig.run("parents.create")
    rig.settle()
    untracked = [dict(_time_each_work(rig, "nothing")) for _ in range(REPEATS)]
    for case in plan.turns("store_via", CASES, plan.side_rounds * REPEATS):
        for work, microseconds in _time_each_work(rig, case):
            name = f"store_via.{work}_with_{case}"
            results.add(name, "µs/row", microseconds - min(times[work] for times in untracked))
            results.count(name, ROWS - rig.run("parents.events_in_the_right_store"), 0)
