"""Deliveries a second, draining a backlog."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from benchmarks.contenders import Contender, Graphile, JobPerDelivery, Rowcast
from benchmarks.plan import Plan, in_turns
from benchmarks.processes import wait_until
from benchmarks.results import Results
from benchmarks.rig import Rig


@contextmanager
def behind_gate(rig: Rig, contender: Contender) -> Iterator[tuple[float, list[int]]]:
    """Starts the workers with their queue held shut, then opens it. Gives the time and their ids."""
    rig.settle()
    with ExitStack() as running:
        with rig.gate(contender.gate):
            process_ids = running.enter_context(contender.start(rig))
            wait_until(lambda: rig.run("rig.someone_waits"), "a worker to reach the queue")
            started_at = time.monotonic()
        yield started_at, process_ids


def time_drain(rig: Rig, results: Results, name: str, contender: Contender, expected: int) -> None:
    """From opening the queue to started workers, until the last outcome is recorded in the database."""
    rig.receivers.forget()
    with behind_gate(rig, contender) as (started_at, _):
        rig.receivers.wait_for(expected)
        wait_until(lambda: rig.run(contender.is_drained), "the queue to empty")
        seconds = time.monotonic() - started_at
    receipts = rig.receivers.receipts()
    results.add(name, "deliveries/s", len(receipts.arrived_at) / seconds, receipts, expected)


def load_and_drain(rig: Rig, results: Results, name: str, contender: Contender, events: int) -> None:
    rig.reset()
    time_drain(rig, results, name, contender, contender.load(rig, events))


def drain(rig: Rig, plan: Plan, results: Results) -> None:
    contenders: list[tuple[str, Contender, int]] = [
        ("native", Rowcast(), plan.backlog),
        ("graphile", Graphile(), plan.backlog),
        ("httpx", Rowcast(sender="httpx"), plan.backlog // 10),
        ("job_per_delivery", JobPerDelivery(), plan.backlog // 50),
    ]
    for name, contender, events in in_turns(contenders, plan.rounds):
        load_and_drain(rig, results, f"drain.{name}", contender, events)


def shapes(rig: Rig, plan: Plan, results: Results) -> None:
    events = plan.side_backlog
    for _ in range(plan.side_rounds):
        for name, contender, count in (
            ("one_process", Rowcast(processes=1), events),
            ("two_processes", Rowcast(), events),
            ("ten_subscriptions", Rowcast(subscriptions=10), events // 10),
            ("https", Rowcast(receiver="tls_url"), events),
            ("slow_receiver_32_in_flight", Rowcast(receiver="slow_url"), events // 50),
            ("slow_receiver_500_in_flight", Rowcast(receiver="slow_url", concurrency=500), events // 4),
        ):
            load_and_drain(rig, results, f"shapes.{name}", contender, count)


def waiting(rig: Rig, plan: Plan, results: Results) -> None:
    """Deliveries beside flow runs that wait with a `cancelOn`, which each new event is checked against."""
    rowcast = Rowcast()
    rig.reset()
    rowcast.follow_writes(rig)
    rig.run("rowcast.add_waiting_flow")
    rig.run("rowcast.start_runs", count=plan.waiting_runs)
    with rowcast.start(rig):
        wait_until(
            lambda: rig.run("rowcast.waiting_runs") == plan.waiting_runs, "the runs to wait", 600, poll=1
        )
    # Taking the runs out and putting them back lets the two cases alternate.
    rig.run("rowcast.copy_waiting_runs")
    for _ in range(plan.rounds):
        for name, change in (("without_waiting_runs", "remove"), ("with_waiting_runs", "restore")):
            rig.run(f"rowcast.{change}_waiting_runs")
            rig.add_orders(plan.side_backlog)
            time_drain(rig, results, f"waiting.{name}", rowcast, plan.side_backlog)
