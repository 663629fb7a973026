"""A long drain: the worker's memory, the bytes that an event costs, and the speed once the log is large."""

import threading

import psutil

from benchmarks.contenders import Rowcast
from benchmarks.draining import behind_gate, time_drain
from benchmarks.plan import Plan
from benchmarks.processes import wait_until
from benchmarks.results import Results
from benchmarks.rig import Rig


def scale(rig: Rig, plan: Plan, results: Results) -> None:
    small_log, step = plan.large_log // 10, plan.large_log // 40

    def drain_rounds(name: str) -> None:
        for _ in range(plan.side_rounds):
            rig.add_orders(step)
            time_drain(rig, results, f"scale.{name}", Rowcast(), step)

    rig.reset()
    Rowcast().follow_writes(rig)
    _measure_bytes(rig, results, small_log)
    drain_rounds("small_log")
    rig.add_orders(plan.large_log)
    _measure_memory(rig, results, plan.large_log)
    drain_rounds("large_log")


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
    time_drain(rig, Results(), "(warming up)", Rowcast(), events)
    rig.settle()
    results.add("scale.wal_of_capture", "bytes/event", capture / events)
    results.add(
        "scale.wal_in_all", "bytes/event", (capture + int(rig.run("rig.wal_position") - before)) / events
    )
    results.add("scale.disk", "bytes/event", rig.run("rowcast.stored_bytes") / events)


def _measure_memory(rig: Rig, results: Results, events: int) -> None:
    samples: list[float] = []
    done = threading.Event()

    def sample(worker: psutil.Process) -> None:
        while not done.wait(0.2):
            samples.append(worker.memory_info().rss / 1e6)

    rig.receivers.forget()
    with behind_gate(rig, Rowcast(processes=1)) as (_, (process_id,)):
        sampler = threading.Thread(target=sample, args=(psutil.Process(process_id),))
        sampler.start()
        try:
            rig.receivers.wait_for(events)
            wait_until(lambda: rig.run(Rowcast.is_drained), "the queue to empty")
        finally:
            done.set()
            sampler.join()
    results.add("scale.memory_in_first_quarter", "MB", max(samples[: len(samples) // 4 + 1]))
    results.add("scale.memory_at_most", "MB", max(samples), rig.receivers.receipts(), events)
