"""With writers and workers running together: latency, the sustained rate, and the cost of doing nothing."""

import time
from statistics import quantiles

import psutil

from benchmarks.contenders import Graphile, Rowcast
from benchmarks.plan import Plan
from benchmarks.processes import wait_until
from benchmarks.results import Results
from benchmarks.rig import Rig
from benchmarks.writing import ORDERS
from rowcast.core.errors import Unavailable

# Longer than any of Rowcast's jobs lingers, so that each write finds everything asleep.
IDLE_SECONDS = 1.5


def latency(rig: Rig, plan: Plan, results: Results) -> None:
    """From the row's own timestamp, taken before its commit, to the receiver's."""

    def measure(name: str, contender: Rowcast | Graphile, writes: int) -> None:
        rig.receivers.wait_for(writes)
        wait_until(lambda: rig.run(contender.is_drained), "the queue to empty")
        receipts, written_at = rig.receivers.receipts(), dict(rig.rows(contender.write_times))
        delays = [(at - written_at[delivery_id]) * 1000 for delivery_id, at in receipts.arrived_at.items()]
        cuts = quantiles(delays, n=100, method="inclusive")
        results.add(f"latency.{name}_p50", "ms", cuts[49], receipts, writes)
        results.add(f"latency.{name}_p99", "ms", cuts[98])
        rig.receivers.forget()

    for _ in range(plan.side_rounds):
        for name, contender in (("rowcast", Rowcast(processes=1)), ("graphile", Graphile(processes=1))):
            rig.reset()
            contender.follow_writes(rig)
            with contender.start(rig):
                # Opens the connections and fills the plan caches, as in a running system.
                rig.add_orders(1)
                rig.receivers.wait_for(1)
                rig.receivers.forget()
                for _ in range(plan.idle_writes):
                    time.sleep(IDLE_SECONDS)
                    rig.add_orders(1)
                measure(f"{name}_idle", contender, plan.idle_writes)
                writes, _ = rig.pgbench("insert_one", "-c", "4", "-R", "500", "-T", str(plan.write_seconds))
                measure(f"{name}_500_a_second", contender, writes)


def sustained(rig: Rig, plan: Plan, results: Results) -> None:
    """The fastest writing after which less than a quarter of a second's work is left waiting."""
    rowcast, seconds = Rowcast(), 2 * plan.write_seconds
    options = ["-c", "32", "-T", str(seconds), "-D", f"orders={ORDERS}"]
    for _ in range(plan.side_rounds):
        rig.reset()
        rig.add_orders(ORDERS)
        rowcast.follow_writes(rig)
        with rowcast.start(rig):
            throttle: list[str] = []
            for _ in range(8):
                rig.settle()
                rig.receivers.forget()
                writes, rate = rig.pgbench("update_one", *options, *throttle)
                backlog = rig.run("rowcast.backlog")
                rig.receivers.wait_for(writes)
                wait_until(lambda: rig.run(rowcast.is_drained), "the queue to empty")
                if backlog < rate / 4:
                    results.add(
                        "live.sustained", "writes and deliveries/s", rate, rig.receivers.receipts(), writes
                    )
                    break
                # Aim between what was written and what was delivered, and a little lower.
                throttle = ["-R", str(0.9 * (rate - backlog / seconds / 2))]
            else:
                raise Unavailable("The workers kept up with none of eight rates of writing.")


def idle(rig: Rig, plan: Plan, results: Results) -> None:
    rowcast, seconds = Rowcast(processes=1), plan.write_seconds * plan.side_rounds
    rig.reset()
    rowcast.follow_writes(rig)
    with rowcast.start(rig) as (process_id,):
        time.sleep(IDLE_SECONDS)
        worker, transactions = psutil.Process(process_id), rig.run("rig.transactions")
        results.add("live.idle_worker_cpu", "% of a core", worker.cpu_percent(seconds))
        results.add(
            "live.idle_queries", "transactions/s", (rig.run("rig.transactions") - transactions) / seconds
        )
