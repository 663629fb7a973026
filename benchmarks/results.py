"""The figures of a run, and the ratios that Rowcast is held to."""

import sys
from dataclasses import dataclass, field
from statistics import median

from benchmarks.receivers import Receipts

# Name: the figure above the line, the one below it, and the least that Rowcast aims for.
RATIOS = {
    "native_vs_graphile": ("drain.native", "drain.graphile", 1.0),
    "native_vs_job_per_delivery": ("drain.native", "drain.job_per_delivery", 25),
    "httpx_vs_job_per_delivery": ("drain.httpx", "drain.job_per_delivery", 3),
    "writes_vs_audit_trigger": ("writes.rowcast", "writes.audit_trigger", 0.9),
    "writes_vs_notify_trigger": ("writes.rowcast", "writes.notify_trigger", 3),
    "many_vs_few_subscriptions": ("matching.many_subscriptions", "matching.few_subscriptions", 0.7),
    "large_vs_small_log": ("scale.large_log", "scale.small_log", 0.8),
    "waiting_vs_no_waiting_runs": ("waiting.with_waiting_runs", "waiting.without_waiting_runs", 0.9),
}


@dataclass
class Figure:
    unit: str
    samples: list[float] = field(default_factory=list)
    # Counted at the receiver, over all samples. None where nothing is sent.
    lost: int | None = None
    repeats: int | None = None

    @property
    def median(self) -> float:
        return median(self.samples)


@dataclass
class Results:
    figures: dict[str, Figure] = field(default_factory=dict)

    def add(
        self, name: str, unit: str, value: float, receipts: Receipts | None = None, expected: int = 0
    ) -> None:
        figure = self.figures.setdefault(name, Figure(unit))
        figure.samples.append(value)
        if receipts:
            figure.lost = (figure.lost or 0) + expected - len(receipts.arrived_at)
            figure.repeats = (figure.repeats or 0) + receipts.repeats
        print(f"  {name}: {value:,.1f} {unit}", file=sys.stderr, flush=True)

    def ratios(self) -> dict[str, float]:
        return {
            name: self.figures[above].median / self.figures[below].median
            for name, (above, below, _) in RATIOS.items()
            if above in self.figures and below in self.figures
        }
