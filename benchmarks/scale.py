"""A long drain: the worker's memory, the bytes that an event costs, and the speed once the log is large."""

from benchmarks.contenders import Rowcast, install_rowcast, subscribe
from benchmarks.draining import time_drain, wait_until_drained
from benchmarks.plan import Plan
from benchmarks.results import Results
from benchmarks.rig import Rig


def scale(rig: Rig, plan: Plan, results: Results) -> None:
    def drain(name: str, rowcast: Rowcast, events: int, rounds: int) -> list[float]:
        with rowcast.start(rig) as workers:
            for _ in range(rounds):
                memory = time_drain(rig, results, f"scale.{name}", rowcast, workers, events)
        return memory

    rig.reset()
    install_rowcast(rig)
    subscribe(rig, rig.nginx.urls[0])
    _measure_bytes(rig, results, plan.side_backlog)
    drain("small_log", Rowcast(), plan.side_backlog, plan.side_rounds)
    memory = drain("long_drain", Rowcast(processes=1), plan.large_log, 1)
    quarter = len(memory) // 4 + 1
    results.add("scale.memory_in_first_quarter", "MB", max(memory[:quarter]))
    results.add("scale.memory_in_last_quarter", "MB", max(memory[-quarter:]))
    drain("large_log", Rowcast(), plan.side_backlog, plan.side_rounds)


def _measure_bytes(rig: Rig, results: Results, events: int) -> None:
    """Everything that Rowcast writes for one event and its delivery: the table's own WAL is taken off."""

    def wal_of_orders() -> int:
        before = rig.run("rig.wal_position")
        rig.add_orders(events)
        return int(rig.run("rig.wal_position") - before)

    rig.run("rowcast.untrack")
    untracked = wal_of_orders()
    rig.run("rowcast.track", store_column=None)
    capture = wal_of_orders() - untracked
    before = rig.run("rig.wal_position")
    rig.settle()
    with Rowcast().start(rig):
        wait_until_drained(rig, Rowcast(), rig.nginx, events)
    rig.settle()
    in_all = capture + int(rig.run("rig.wal_position") - before)
    results.add("scale.wal_of_capture", "bytes/event", capture / events)
    results.add("scale.wal_in_all", "bytes/event", in_all / events, rig.nginx.receipts(), events)
    results.add("scale.disk", "bytes/event", rig.run("rowcast.stored_bytes") / events)
