"""What capture costs the application, with no worker running."""

import time
from collections.abc import Iterable, Iterator

from benchmarks.contenders import Rowcast, install_rowcast
from benchmarks.plan import Plan
from benchmarks.results import Results
from benchmarks.rig import Rig, written_by

COMPARED = ("rowcast", "audit_trigger", "notify_trigger")
EVERY_TRIGGER = (*COMPARED, "guarded_audit_trigger", "no_trigger")


def _each_trigger(rig: Rig, plan: Plan, turns: Iterable[str]) -> Iterator[str]:
    """Puts the triggers on one table in turn, and gives the name of each while it is there."""
    rig.reset()
    rig.add_orders(plan.orders)
    rig.run("peers.create_trigger_peers")
    install_rowcast(rig)
    for case in turns:
        rig.run("rowcast.untrack")
        rig.run("rowcast.empty_inbox")
        rig.run("peers.detach_trigger")
        if case == "rowcast":
            rig.run("rowcast.track", store_column=None)
        elif case != "no_trigger":
            rig.run(f"peers.attach_{case}")
        rig.settle()
        yield case


def _count_records(rig: Rig, results: Results, name: str, writes: int) -> None:
    if not name.endswith(".no_trigger"):
        records = rig.run("peers.recorded_updates")
        results.count(name, max(writes - records, 0), max(records - writes, 0))


def _update_single_rows(rig: Rig, plan: Plan, results: Results, name: str) -> None:
    options = ["-c32", f"-T{plan.write_seconds}", f"-Dorders={plan.orders}"]
    with rig.writers("update_one", Rowcast.table, *options) as pgbench:
        count, rate = written_by(pgbench)
    results.add(name, "updates/s", rate)
    _count_records(rig, results, name, count)


def writes(rig: Rig, plan: Plan, results: Results) -> None:
    for case in _each_trigger(rig, plan, plan.turns("writes", COMPARED, plan.rounds)):
        _update_single_rows(rig, plan, results, f"writes.{case}")


def triggers(rig: Rig, plan: Plan, results: Results) -> None:
    """Also with no trigger, and with an audit trigger that has Rowcast's safeguards."""
    for case in _each_trigger(rig, plan, plan.turns("triggers", EVERY_TRIGGER, plan.side_rounds)):
        _update_single_rows(rig, plan, results, f"triggers.{case}")


def bulk(rig: Rig, plan: Plan, results: Results) -> None:
    for case in _each_trigger(rig, plan, plan.turns("bulk", EVERY_TRIGGER, plan.side_rounds)):
        started_at = time.monotonic()
        rig.run("peers.update_all")
        results.add(f"bulk.{case}", "µs/row", (time.monotonic() - started_at) / plan.orders * 1e6)
        _count_records(rig, results, f"bulk.{case}", plan.orders)
