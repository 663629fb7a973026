"""What capture costs the application, with no worker running."""

import time
from collections.abc import Iterator

from benchmarks.contenders import install_rowcast
from benchmarks.plan import Plan, in_turns
from benchmarks.results import Results
from benchmarks.rig import Rig

ORDERS = 20_000


def _each_trigger(rig: Rig, plan: Plan, rounds: int) -> Iterator[str]:
    """Puts the triggers on one table in turn, and gives the name of each while it is there."""
    rig.reset()
    rig.add_orders(ORDERS)
    rig.run("peers.create_trigger_peers")
    install_rowcast(rig)
    for name in in_turns(("rowcast", *plan.other_triggers), rounds):
        rig.run("rowcast.untrack")
        rig.run("rowcast.empty_inbox")
        rig.run("peers.detach_trigger")
        if name == "rowcast":
            rig.run("rowcast.track", store_column=None)
        elif name != "no_trigger":
            rig.run(f"peers.attach_{name}")
        rig.settle()
        yield name


def writes(rig: Rig, plan: Plan, results: Results) -> None:
    for name in _each_trigger(rig, plan, plan.rounds):
        _, rate = rig.pgbench(
            "update_one", "-c", "32", "-T", str(plan.write_seconds), "-D", f"orders={ORDERS}"
        )
        results.add(f"writes.{name}", "updates/s", rate)


def bulk(rig: Rig, plan: Plan, results: Results) -> None:
    for name in _each_trigger(rig, plan, plan.side_rounds):
        started_at = time.monotonic()
        rig.run("peers.update_all")
        results.add(f"bulk.{name}", "µs/row", (time.monotonic() - started_at) / ORDERS * 1e6)
