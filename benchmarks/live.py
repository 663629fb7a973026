"""With writers and workers running together: latency, the sustained rate, and the cost of doing nothing."""

import re
import signal
import subprocess
import time
from contextlib import ExitStack
from statistics import median, quantiles

from benchmarks.contenders import Graphile, Rowcast, install_rowcast, subscribe
from benchmarks.draining import wait_until_drained
from benchmarks.plan import Plan
from benchmarks.processes import cpu_seconds, wait_until
from benchmarks.receivers import Receipts, Receiver, open_timed_receiver
from benchmarks.results import Results
from benchmarks.rig import Rig, written_by

LOGGED_STATEMENT = re.compile(rb"LOG:  (statement|execute)")


def delays_ms(receipts: Receipts, written_at: dict[str, float]) -> list[float]:
    """From each row's own timestamp, taken just before its trigger and commit, to the receiver's."""
    return [
        (receipts.arrived_at[key] - at) * 1000 for key, at in written_at.items() if key in receipts.arrived_at
    ]


def latency(rig: Rig, plan: Plan, results: Results) -> None:
    """Both contenders run throughout, one process each on a table of its own, and the writes take turns."""
    with open_timed_receiver(rig.folder) as receiver, ExitStack() as stack:
        graphile = Graphile(plan, receiver.urls[0], processes=1)
        cases: dict[str, Rowcast | Graphile] = {"rowcast": Rowcast(processes=1), "graphile": graphile}
        chosen = plan.chosen("latency", list(cases))
        rig.reset()
        install_rowcast(rig)
        subscribe(rig, receiver.urls[0])
        if "graphile" in chosen:
            graphile.install(rig)
        for case in chosen:
            stack.enter_context(cases[case].start(rig))

        def write_steadily(case: str, seconds: int) -> int:
            receiver.forget()
            with rig.writers("insert_one", cases[case].table, "-c4", "-R500", f"-T{seconds}") as pgbench:
                writes, _ = written_by(pgbench)
            wait_until_drained(rig, cases[case], receiver, writes)
            return writes

        def record(case: str, load: str, writes: int) -> None:
            written_at = dict(rig.rows(cases[case].write_times))
            receipts = receiver.receipts(only=written_at)
            delays = delays_ms(receipts, written_at)
            results.add(f"latency.{case}_{load}_p50", "ms", median(delays), receipts, writes)
            results.add(f"latency.{case}_{load}_p99", "ms", quantiles(delays, n=100, method="inclusive")[98])

        # A running system has its connections open and its plans cached.
        for case in chosen:
            write_steadily(case, 1)
        for case in plan.turns("latency", chosen, plan.rounds):
            record(case, "busy", write_steadily(case, plan.write_seconds))

        receiver.forget()
        for case in chosen * plan.idle_writes:
            time.sleep(plan.idle_gap_ms / 1000 / len(chosen))
            rig.run(cases[case].insert_one)
        for case in chosen:
            wait_until_drained(rig, cases[case], receiver, plan.idle_writes * len(chosen))
            if plan.idle_writes:
                record(case, "idle", plan.idle_writes)


def sustained(rig: Rig, plan: Plan, results: Results) -> None:
    """Updates that are also delivered. The clock runs from the first write to the last recorded outcome."""
    graphile = Graphile(plan, rig.nginx.urls[0], refetch_delay_ms=50)
    cases: dict[str, Rowcast | Graphile] = {"rowcast": Rowcast(), "graphile": graphile}
    options = ["-c32", f"-T{plan.sustained_seconds}", f"-Dorders={plan.orders}"]
    for case in plan.turns("sustained", list(cases), plan.rounds):
        contender = cases[case]
        rig.reset()
        if case == "graphile":
            rig.run("peers.add_orders", count=plan.orders)
            graphile.install(rig)
        else:
            rig.add_orders(plan.orders)
            install_rowcast(rig)
            subscribe(rig, rig.nginx.urls[0], concurrency=2 * plan.in_flight)
        with contender.start(rig):
            rig.settle()
            with (
                rig.watching_statements(),
                rig.writers("update_counted", contender.table, *options) as pgbench,
            ):
                wait_until(
                    lambda: rig.run("rig.updates_so_far") or pgbench.poll() is not None, "a write", poll=0.002
                )
                started_at = time.monotonic()
                backlogs = _hold_backlog_flat(rig, pgbench, rig.nginx, plan.sustained_backlog)
                writes, _ = written_by(pgbench)
                wait_until_drained(rig, contender, rig.nginx, writes)
                seconds = time.monotonic() - started_at
        results.add(f"sustained.{case}", "updates/s", writes / seconds, rig.nginx.receipts(), writes)
        results.add(f"sustained.{case}_largest_backlog", "events", max(backlogs))


def _hold_backlog_flat(rig: Rig, pgbench: subprocess.Popen[str], receiver: Receiver, most: int) -> list[int]:
    """Suspends the writers whenever they are more than `most` ahead of the receiver. Gives each reading."""
    backlogs = [0]

    def steer() -> bool:
        backlogs.append(rig.run("rig.updates_so_far") - receiver.requests())
        pgbench.send_signal(signal.SIGSTOP if backlogs[-1] > most else signal.SIGCONT)
        return pgbench.poll() is not None

    wait_until(steer, "the writers to finish", 300, poll=0.02)
    return backlogs


def idle(rig: Rig, plan: Plan, results: Results) -> None:
    """Statements are counted in the server's log, so only on a private Postgres."""
    rowcast, seconds = Rowcast(processes=1), plan.idle_seconds
    rig.reset()
    install_rowcast(rig)
    subscribe(rig, rig.nginx.urls[0])

    def statements() -> int:
        return len(LOGGED_STATEMENT.findall(rig.postgres.log.read_bytes())) if rig.postgres else 0

    with ExitStack() as stack:
        if rig.postgres:
            rig.run("rig.log_statements")
            stack.callback(rig.run, "rig.stop_logging_statements")
        workers = stack.enter_context(rowcast.start(rig))
        rig.add_orders(1)
        wait_until_drained(rig, rowcast, rig.nginx, 1)
        time.sleep(plan.idle_gap_ms / 1000)
        cpu_before, statements_before = cpu_seconds(workers), statements()
        time.sleep(seconds)
        share = (cpu_seconds(workers) - cpu_before) / seconds
        results.add("idle.worker_cpu", "% of a core", share * 100, rig.nginx.receipts(), 1)
        if rig.postgres:
            results.add("idle.statements", "statements/s", (statements() - statements_before) / seconds)
