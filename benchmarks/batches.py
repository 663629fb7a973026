"""What batches add to the rate, and how soon a hot row's last value arrives."""

import time

from benchmarks.contenders import Rowcast, install_rowcast, subscribe
from benchmarks.draining import time_drain
from benchmarks.plan import Plan
from benchmarks.processes import wait_until
from benchmarks.receivers import open_timed_receiver
from benchmarks.results import Results
from benchmarks.rig import Rig

BATCH = '{"maxEvents": 100, "maxWaitMs": 0}'
HOT_UPDATES = 1000
HOT_SECONDS = 2


def batches(rig: Rig, plan: Plan, results: Results) -> None:
    """One subscription's backlog through the default sender, singly and in batches of 100."""
    rowcast = Rowcast(sender="httpx")
    # nginx can't count a batch's events, so batches go to a receiver that costs more.
    with open_timed_receiver(rig.folder) as reading:
        cases = {"single": (None, rig.nginx, plan.backlog // 5), "of_100": (BATCH, reading, plan.backlog)}
        for case in plan.turns("batches", list(cases), plan.rounds):
            batch, receiver, events = cases[case]
            rig.reset()
            install_rowcast(rig)
            subscribe(rig, receiver.urls[0], concurrency=2 * plan.in_flight)
            rig.run("batches.configure", batch=batch, coalesce_ms=None, ordered=False)
            with rowcast.start(rig) as workers:
                time_drain(rig, results, f"batches.{case}", rowcast, workers, events, receiver=receiver)


def hot_row(rig: Rig, plan: Plan, results: Results) -> None:
    """From the last of 1,000 updates in two seconds to its arrival at a slow, ordered receiver."""
    rowcast = Rowcast(sender="httpx")
    cases = {"batch": (BATCH, None), "coalesce": (None, 250)}
    with open_timed_receiver(rig.folder, delay=0.1) as receiver:
        rig.reset()
        install_rowcast(rig)
        subscribe(rig, receiver.urls[0])
        with rowcast.start(rig):
            rig.add_orders(1)
            for case in plan.turns("hot_row", list(cases), plan.rounds):
                wait_until(lambda: rig.run(rowcast.is_drained), "the queue to empty")
                batch, coalesce_ms = cases[case]
                rig.run("batches.configure", batch=batch, coalesce_ms=coalesce_ms, ordered=True)
                began = time.monotonic()
                for number in range(HOT_UPDATES):
                    time.sleep(max(0.0, began + number * HOT_SECONDS / HOT_UPDATES - time.monotonic()))
                    rig.run("batches.update_row")
                results.add(f"hot_row.{case}_writing", "ms", (time.monotonic() - began) * 1000)
                wait_until(lambda: rig.run(rowcast.is_drained), "the queue to empty")
                ((delivery_id, event_id, written_at),) = rig.rows("batches.last_write")
                arrived_at = receiver.receipts().arrived_at[event_id if batch else delivery_id]
                results.add(f"hot_row.{case}", "ms", (arrived_at - written_at) * 1000)
