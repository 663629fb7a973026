"""The tenants' work as public events, with and without a lookup, beside the same work as ordinary events."""

from benchmarks.contenders import SUBSCRIPTIONS_IN_A_STORE, Rowcast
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
        for case in plan.turns("public_events", ("ordinary", "public", "lookup"), plan.side_rounds):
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
