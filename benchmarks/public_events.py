"""What public events cost beside ordinary ones, and what they cost those who don't use them."""

from benchmarks.contenders import SUBSCRIPTIONS_IN_A_STORE, Rowcast, install_rowcast, subscribe
from benchmarks.draining import commit_backlog, time_drain, wait_until_drained
from benchmarks.plan import Plan
from benchmarks.results import Results
from benchmarks.rig import Rig
from benchmarks.tenancy import prepare_stores


class RowcastWithLookups(Rowcast):
    is_drained = "public.is_drained"


def public_events(rig: Rig, plan: Plan, results: Results) -> None:
    """The exposure lists every column, so requests are as large. The lookup adds an order's two lines."""
    rowcast, warm_up = RowcastWithLookups(), plan.stores * SUBSCRIPTIONS_IN_A_STORE
    try:
        for case in plan.turns("public_events", ("ordinary", "public", "lookup"), plan.rounds):
            prepare_stores(rig, plan.stores, rig.nginx.urls)
            rig.run(
                "public.make_subscriptions_private"
                if case == "ordinary"
                else "public.make_subscriptions_public"
            )
            rig.run("public.forget_exposure")
            if case == "lookup":
                rig.run("public.create_lines")
                rig.run("public.add_lines", count=warm_up + plan.tenant_events)
            if case != "ordinary":
                rig.run("public.expose", lookup="bench.order_payloads" if case == "lookup" else None)
            with rowcast.start(rig) as workers:
                rig.nginx.forget()
                commit_backlog(rig, rowcast, warm_up, plan.stores)
                wait_until_drained(rig, rowcast, rig.nginx, warm_up)
                name = f"public_events.{case}"
                time_drain(rig, results, name, rowcast, workers, plan.tenant_events, stores=plan.stores)
    finally:
        # The stores are no longer as other scenarios expect them.
        rig.prepared = None


def unused_exposure(rig: Rig, plan: Plan, results: Results) -> None:
    """One subscription's backlog with no exposure, and with one that none of its events match.

    The matcher skips its work for public events until there is an exposure, so this is what that work adds.
    """
    rowcast = Rowcast()
    for case in plan.turns("unused_exposure", ("none", "unmatched"), plan.fine_rounds):
        rig.reset()
        install_rowcast(rig)
        subscribe(rig, rig.nginx.urls[0])
        if case == "unmatched":
            rig.run("public.expose_deletions")
        with rowcast.start(rig) as workers:
            time_drain(rig, results, f"unused_exposure.{case}", rowcast, workers, plan.side_backlog)
