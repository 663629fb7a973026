"""The figures of a run, and the ratios that Rowcast is held to."""

import sys
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

from benchmarks.receivers import Receipts


class Ratio(NamedTuple):
    """One figure's median over another's. Higher is better for Rowcast, and `target` is the least."""

    above: str
    below: str
    target: float | None


RATIOS = {
    "tenants_vs_graphile": Ratio("tenants.rowcast", "tenants.graphile", 0.6),
    "cold_tenants_vs_graphile": Ratio("tenants.rowcast_cold", "tenants.graphile_cold", None),
    "native_vs_graphile": Ratio("drain.native", "drain.graphile", 1.1),
    "sustained_vs_graphile": Ratio("sustained.rowcast", "sustained.graphile", 1.5),
    "idle_latency_vs_graphile": Ratio("latency.graphile_idle_p50", "latency.rowcast_idle_p50", 0.5),
    "busy_latency_vs_graphile": Ratio("latency.graphile_busy_p50", "latency.rowcast_busy_p50", 0.5),
    "native_vs_job_per_delivery": Ratio("drain.native", "drain.job_per_delivery", 25),
    "httpx_vs_job_per_delivery": Ratio("drain.httpx", "drain.job_per_delivery", 6),
    "many_vs_few_subscriptions": Ratio("matching.many_subscriptions", "matching.few_subscriptions", 0.85),
    "writes_vs_audit_trigger": Ratio("writes.rowcast", "writes.audit_trigger", 0.85),
    "writes_vs_notify_trigger": Ratio("writes.rowcast", "writes.notify_trigger", None),
    "ten_times_the_tenants": Ratio("tenant_shapes.ten_times_as_many", "tenant_shapes.native", None),
    "large_vs_small_log": Ratio("scale.large_log", "scale.small_log", 0.8),
    "waiting_vs_no_waiting_runs": Ratio("waiting.with_waiting_runs", "waiting.without_waiting_runs", 0.9),
    "redis_vs_webhook": Ratio("brokers.redis", "brokers.webhook", 0.7),
    "nats_vs_webhook": Ratio("brokers.nats", "brokers.webhook", 0.7),
    "public_vs_ordinary": Ratio("public_events.public", "public_events.ordinary", 0.6),
    "lookup_vs_ordinary": Ratio("public_events.lookup", "public_events.ordinary", 0.4),
    "unused_exposure_vs_none": Ratio("unused_exposure.unmatched", "unused_exposure.none", 0.95),
    "batches_vs_single": Ratio("batches.of_100", "batches.single", 4),
    # store_via may add 30% to the time.
    **{
        f"store_via_{work}": Ratio(
            f"store_via.{work}_with_store_column", f"store_via.{work}_with_store_via", 0.77
        )
        for work in ("insert", "update", "single_updates", "cascade")
    },
    "with_vs_without_search_indexes": Ratio("search_indexes.with", "search_indexes.without", 0.95),
    "unset_context_vs_no_support": Ratio("context.not_set", "context.no_support", 0.98),
    "encrypted_vs_plain": Ratio("encryption.encrypted", "encryption.plain", 0.97),
}
# The most that these figures should be, in their own units.
LIMITS = {
    "neighbours.burst_slowest": 2000,
    "neighbours.fan_out_slowest": 2000,
    "neighbours.costly_filters_slowest": 2000,
    "neighbours.silent_endpoints_slowest": 1000,
    "neighbours.silent_endpoints_cpu": 20,
    "hot_row.batch": 1000,
    "hot_row.coalesce": 1000,
    "search.burst_slowest": 200,
    "search.spread_slowest": 200,
    "upgrade.slowest_write_in_migrate": 2000,
    "upgrade.slowest_write_in_build": 2000,
    "scale.memory_in_last_quarter": 300,
}


@dataclass
class Figure:
    unit: str
    samples: list[float] = field(default_factory=list)
    # Over all samples. None where another figure of the same measurement has the count.
    lost: int | None = None
    repeats: int | None = None
    # What each sample of a drain took: time, CPU for each delivery, and memory.
    costs: dict[str, list[float]] = field(default_factory=dict)

    @property
    def median(self) -> float:
        return median(self.samples)


@dataclass
class Results:
    figures: dict[str, Figure] = field(default_factory=dict)

    def add(
        self, name: str, unit: str, value: float, receipts: Receipts | None = None, expected: int = 0
    ) -> None:
        self.figures.setdefault(name, Figure(unit)).samples.append(value)
        print(f"  {name}: {value:,.1f} {unit}", file=sys.stderr, flush=True)
        if receipts:
            # An event that came under two ids is a repeat too, and must not cancel another sample's loss.
            missing = expected - len(receipts.arrived_at)
            self.count(name, max(missing, 0), receipts.repeats + max(-missing, 0))

    def count(self, name: str, lost: int, repeats: int) -> None:
        figure = self.figures[name]
        figure.lost = (figure.lost or 0) + lost
        figure.repeats = (figure.repeats or 0) + repeats

    def add_costs(self, name: str, **costs: float) -> None:
        for kind, value in costs.items():
            self.figures[name].costs.setdefault(kind, []).append(value)

    def ratios(self) -> dict[str, float]:
        return {
            name: self.figures[above].median / self.figures[below].median
            for name, (above, below, _) in RATIOS.items()
            if above in self.figures and below in self.figures
        }
