"""Whether the number of stores and subscriptions slows things down."""

import time

from benchmarks.contenders import SUBSCRIPTIONS_IN_A_STORE, Graphile, Rowcast, install_rowcast
from benchmarks.draining import commit_backlog, time_drain
from benchmarks.plan import Plan
from benchmarks.processes import wait_until
from benchmarks.receivers import open_timed_receiver
from benchmarks.results import Results
from benchmarks.rig import Rig


def prepare_stores(rig: Rig, stores: int, urls: list[str]) -> None:
    """Twenty filtered subscriptions in each store, and an empty log. It reuses the last set-up if it can."""
    if rig.prepared != (stores, urls):
        rig.reset()
        install_rowcast(rig, store_column="shop")
        for first in range(0, stores, 100):
            with rig.connection.transaction():
                rig.run("rig.avoid_table_scans")
                last = min(first + 100, stores) - 1
                rig.run("rowcast.subscribe_by_bucket", urls=urls, stores=stores, first=first, last=last)
        # A worker has to take note of new subscriptions once, which is no part of any measurement.
        with Rowcast(processes=1).start(rig):
            _wait_until_matched(rig)
        rig.prepared = (stores, urls)
    rig.run("rowcast.forget_events")


def _wait_until_matched(rig: Rig) -> None:
    wait_until(lambda: rig.run("rowcast.is_matched"), "the inbox to empty", 300)


def matching(rig: Rig, plan: Plan, results: Results) -> None:
    """Matching alone: sending is held, and the filters are compiled before the clock starts."""
    cases = {"few_subscriptions": 1, "many_subscriptions": plan.stores}
    rowcast, events = Rowcast(processes=1, hold=True), plan.side_backlog
    warm_up = plan.stores * SUBSCRIPTIONS_IN_A_STORE
    for case in plan.turns("matching", list(cases), plan.rounds):
        prepare_stores(rig, cases[case], rig.nginx.urls)
        with rowcast.start(rig):
            rig.add_orders(warm_up, cases[case])
            _wait_until_matched(rig)
            commit_backlog(rig, rowcast, events, cases[case])
            started_at = time.monotonic()
            with rig.watching_statements():
                _wait_until_matched(rig)
                seconds = time.monotonic() - started_at
        results.add(f"matching.{case}", "events/s", events / seconds)
        deliveries, matched_events = rig.rows("rowcast.count_deliveries")[0]
        results.count(f"matching.{case}", warm_up + events - matched_events, deliveries - matched_events)


def tenants(rig: Rig, plan: Plan, results: Results) -> None:
    """Each event is for another subscription. Fresh workers drain one backlog cold, and then another."""
    graphile = Graphile(plan, rig.nginx.urls[0], subscriptions=plan.stores * SUBSCRIPTIONS_IN_A_STORE)
    cases: dict[str, Rowcast | Graphile] = {"rowcast": Rowcast(), "graphile": graphile}
    for case in plan.turns("tenants", list(cases), plan.rounds):
        prepare_stores(rig, plan.stores, rig.nginx.urls)
        if case == "graphile":
            rig.run("peers.drop_graphile")
            graphile.install(rig)
        with cases[case].start(rig) as workers:
            for name in (f"tenants.{case}_cold", f"tenants.{case}"):
                time_drain(rig, results, name, cases[case], workers, plan.tenant_events, stores=plan.stores)


def tenant_shapes(rig: Rig, plan: Plan, results: Results) -> None:
    """The tenants' work from cold: with the default sender, with slow receivers, and ten times as large."""
    with open_timed_receiver(rig.folder, delay=0.1, ports=plan.stores) as slow:
        # The sender, the receiver, and how many times the stores and the events are multiplied.
        cases = {
            "native": ("native", rig.nginx, 1),
            "httpx": ("httpx", rig.nginx, 1),
            "slow_receivers": ("native", slow, 1),
            "ten_times_as_many": ("native", rig.nginx, 10),
        }
        for case in plan.turns("tenant_shapes", list(cases), plan.side_rounds):
            sender, receiver, times = cases[case]
            name, rowcast = f"tenant_shapes.{case}", Rowcast(sender)
            stores, events = plan.stores * times, plan.tenant_events * times
            prepare_stores(rig, stores, receiver.urls)
            with rowcast.start(rig) as workers:
                time_drain(rig, results, name, rowcast, workers, events, stores=stores, receiver=receiver)
