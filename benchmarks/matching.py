"""Whether the number of stores and subscriptions slows things down."""

import time

from benchmarks.contenders import Rowcast, install_rowcast
from benchmarks.draining import time_drain
from benchmarks.plan import Plan
from benchmarks.processes import wait_until
from benchmarks.results import Results
from benchmarks.rig import Rig

MANY_SHOPS = 500


def _subscribe(rig: Rig, shops: int) -> None:
    rig.reset()
    install_rowcast(rig, store_column="shop")
    rig.run("rowcast.subscribe_by_bucket", url=rig.receivers.url, shops=shops)


def matching(rig: Rig, plan: Plan, results: Results) -> None:
    """Matching alone: sending is held, and the filters are compiled before the clock starts."""
    events = plan.side_backlog

    def wait_until_matched() -> None:
        wait_until(lambda: rig.run("rowcast.is_matched"), "the inbox to empty")

    for _ in range(plan.rounds):
        for name, shops in (("few_subscriptions", 1), ("many_subscriptions", MANY_SHOPS)):
            _subscribe(rig, shops)
            with Rowcast(processes=1, hold=True).start(rig):
                wait_until_matched()
                with rig.gate(Rowcast.gate):
                    rig.add_orders(events, shops)
                    rig.settle()
                    started_at = time.monotonic()
                wait_until_matched()
                seconds = time.monotonic() - started_at
            assert rig.run("rowcast.pending") == events, "each event must make one delivery"
            results.add(f"matching.{name}", "events/s", events / seconds)


def tenants(rig: Rig, plan: Plan, results: Results) -> None:
    """The same 10,000 subscriptions with sending on. Each event is for another one: the worst case."""
    events = plan.side_backlog // 20
    for _ in range(plan.side_rounds):
        _subscribe(rig, MANY_SHOPS)
        rig.add_orders(events, MANY_SHOPS)
        time_drain(rig, results, "shapes.one_event_a_subscription", Rowcast(), events)
