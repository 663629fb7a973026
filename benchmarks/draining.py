"""Deliveries a second, draining a backlog."""

import os
import subprocess
import sys
import time

import psutil

from benchmarks.contenders import Contender, Graphile, JobPerDelivery, Rowcast, install_rowcast, subscribe
from benchmarks.plan import Plan
from benchmarks.processes import cpu_seconds, memory_samples, wait_until
from benchmarks.receivers import Receiver, open_timed_receiver
from benchmarks.results import Results
from benchmarks.rig import Rig
from rowcast.core.encryption import generate_key


def commit_backlog(rig: Rig, contender: Contender, events: int, stores: int = 1) -> None:
    """Writes it in one transaction, so that running workers see none of it until this returns."""
    rig.run("rig.vacuum")
    with rig.connection.transaction():
        contender.queue(rig, events, stores)
        rig.checkpoint()


def wait_until_drained(rig: Rig, contender: Contender, receiver: Receiver, deliveries: int) -> None:
    receiver.wait_for(deliveries)
    wait_until(lambda: rig.run(contender.is_drained), "the queue to empty")


def time_drain(
    rig: Rig,
    results: Results,
    name: str,
    contender: Contender,
    workers: list[psutil.Process],
    events: int,
    *,
    stores: int = 1,
    fan_out: int = 1,
    receiver: Receiver | None = None,
) -> list[float]:
    """From the backlog's commit until its last outcome is recorded. Gives samples of a worker's memory."""
    receiver, deliveries = receiver or rig.nginx, events * fan_out
    receiver.forget()
    commit_backlog(rig, contender, events, stores)
    started_at = time.monotonic()
    workers_before, postgres_before = cpu_seconds(workers), rig.postgres_cpu_seconds()
    with rig.watching_statements(), memory_samples(workers) as memory:
        wait_until_drained(rig, contender, receiver, deliveries)
        seconds = time.monotonic() - started_at
    receipts = receiver.receipts()
    results.add(name, "deliveries/s", len(receipts.arrived_at) / seconds, receipts, deliveries)
    costs = {"seconds": seconds, "worker_us": (cpu_seconds(workers) - workers_before) / deliveries * 1e6}
    if postgres_before is not None and (postgres_after := rig.postgres_cpu_seconds()):
        costs["postgres_us"] = (postgres_after - postgres_before) / deliveries * 1e6
    results.add_costs(name, **costs, worker_mb=max(memory))
    return memory


def drain(rig: Rig, plan: Plan, results: Results) -> None:
    """A backlog for one subscription."""
    graphile = Graphile(plan, rig.nginx.urls[0])
    cases: dict[str, tuple[Contender, int]] = {
        "native": (Rowcast(), plan.backlog),
        "graphile": (graphile, plan.backlog),
        "httpx": (Rowcast(sender="httpx"), plan.backlog // 5),
        "job_per_delivery": (JobPerDelivery(), plan.backlog // 30),
    }
    for case in plan.turns("drain", list(cases), plan.rounds):
        contender, events = cases[case]
        rig.reset()
        if isinstance(contender, Graphile | JobPerDelivery):
            contender.install(rig)
        else:
            install_rowcast(rig)
            subscribe(rig, rig.nginx.urls[0], concurrency=2 * plan.in_flight)
        with contender.start(rig) as workers:
            time_drain(rig, results, f"drain.{case}", contender, workers, events)


def shapes(rig: Rig, plan: Plan, results: Results) -> None:
    """The same backlog with one process, with fan-out, over HTTPS, and to a receiver that takes 100 ms."""
    backlog = plan.side_backlog
    with open_timed_receiver(rig.folder, delay=0.1) as slow:
        # The processes, the receiver, the subscriptions, their maxConcurrency, and the events.
        cases = {
            "one_process": (1, rig.nginx, 1, 32, backlog),
            "two_processes": (2, rig.nginx, 1, 32, backlog),
            "ten_subscriptions": (2, rig.nginx, 10, 32, backlog // 10),
            "https": (2, rig.nginx_tls, 1, 32, backlog),
            "slow_receiver_32_in_flight": (2, slow, 1, 32, backlog // 30),
            "slow_receiver_500_in_flight": (2, slow, 1, 500, backlog // 2),
        }
        for case in plan.turns("shapes", list(cases), plan.side_rounds):
            processes, receiver, count, concurrency, events = cases[case]
            rig.reset()
            install_rowcast(rig)
            subscribe(rig, receiver.urls[0], count, concurrency)
            name, rowcast = f"shapes.{case}", Rowcast(processes=processes)
            with rowcast.start(rig) as workers:
                time_drain(rig, results, name, rowcast, workers, events, fan_out=count, receiver=receiver)


def encryption(rig: Rig, plan: Plan, results: Results) -> None:
    """One subscription's backlog, with its secret encrypted and as plain text."""
    for case in plan.turns("encryption", ("plain", "encrypted"), plan.rounds):
        rowcast = Rowcast(encryption_key=generate_key() if case == "encrypted" else "")
        rig.reset()
        install_rowcast(rig)
        subscribe(rig, rig.nginx.urls[0])
        if rowcast.encryption_key:
            variables = {"ROWCAST_DATABASE_URL": rig.url, "ROWCAST_ENCRYPTION_KEYS": rowcast.encryption_key}
            rewrap = [sys.executable, "-m", "rowcast.api.cli", "keys", "rewrap"]
            subprocess.run(rewrap, env=os.environ | variables, check=True, stdout=subprocess.DEVNULL)
        with rowcast.start(rig) as workers:
            time_drain(rig, results, f"encryption.{case}", rowcast, workers, plan.side_backlog)


def waiting(rig: Rig, plan: Plan, results: Results) -> None:
    """Deliveries beside flow runs that wait with a `cancelOn`, which each new event is checked against."""
    rowcast = Rowcast()
    rig.reset()
    install_rowcast(rig)
    subscribe(rig, rig.nginx.urls[0])
    rig.run("rowcast.add_waiting_flow")
    rig.run("rowcast.start_runs", count=plan.waiting_runs)
    with rowcast.start(rig):
        wait_until(
            lambda: rig.run("rowcast.waiting_runs") == plan.waiting_runs, "the runs to wait", 600, poll=1
        )
    # Taking the runs out and putting them back lets the two cases alternate.
    rig.run("rowcast.copy_waiting_runs")
    for case in plan.turns("waiting", ("without_waiting_runs", "with_waiting_runs"), plan.rounds):
        rig.run("rowcast.remove_waiting_runs")
        if case == "with_waiting_runs":
            rig.run("rowcast.restore_waiting_runs")
        with rowcast.start(rig) as workers:
            time_drain(rig, results, f"waiting.{case}", rowcast, workers, plan.side_backlog)
