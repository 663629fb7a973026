"""Prometheus metrics. They come from the database, so any API process reports for all workers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from prometheus_client import Metric, generate_latest
from prometheus_client.core import CounterMetricFamily as Counter
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.registry import Collector

from rowcast.adapters.postgres.database import Connection
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.operator import vitals
from rowcast.api.operations.operator.public_vitals import in_total, read_public_vitals

# The metric's class and name, the field that holds its value, and its description.
Definition = tuple[type[Counter] | type[Gauge], str, str, str]

INSTALLATION: list[Definition] = [
    (Gauge, "unmatched_events", "unmatched_events", "Events that wait for a worker to match them."),
    (Gauge, "unmatched_age_seconds", "unmatched_seconds", "Age of the oldest unmatched event."),
    (Gauge, "pending_deliveries", "pending_deliveries", "Deliveries and runs that have not ended."),
    (Gauge, "pending_age_seconds", "pending_seconds", "Age of the oldest pending delivery."),
    (Gauge, "workers", "workers", "Workers heard from in the last 30 seconds."),
    (Counter, "lost_events", "lost_events", "Events that could not be recorded, as an upper bound."),
]
STORE: list[Definition] = [
    (Counter, "events", "events", "Events added to the log."),
    (Counter, "capture_faults", "capture_faults", "Writes recorded as a stand-in, without their data."),
    (Gauge, "lag_mean_seconds", "mean_lag_seconds", "Mean time from write to delivery, over five minutes."),
    (Gauge, "lag_max_seconds", "max_lag_seconds", "Longest time from write to delivery, over five minutes."),
]
PUBLIC: list[Definition] = [
    (Counter, "public_events", "public_events", "Public events made."),
    (Gauge, "lookup_queue_events", "queued_events", "Public events that wait for a lookup, or behind one."),
    (Gauge, "lookup_age_seconds", "queued_seconds", "How long the oldest of those has waited."),
    (Gauge, "lookup_failing", "is_failing", "Stores whose public events a failing lookup holds back."),
]
SUBSCRIBER: list[Definition] = [
    (Counter, "delivered", "delivered", "Deliveries that succeeded."),
    (Counter, "failed_attempts", "failed_attempts", "Attempts that failed."),
    (Counter, "dead_letters", "dead_letters", "Deliveries that were given up."),
    (Gauge, "overdue_seconds", "overdue_seconds", "How long the next attempt has been due."),
    (Gauge, "disabled", "disabled", "Subscribers that Rowcast has switched off."),
]


@dataclass(eq=False)
class _Reading(Collector):
    metrics: list[Metric]

    def collect(self) -> list[Metric]:
        return self.metrics


@operation(operator=True)
async def render_metrics(context: Context, *, totals: bool = False) -> bytes:
    """With `totals`, each metric of stores and subscribers has one series, without labels."""
    async with context.connection() as connection:
        whole = await vitals.read_vitals(connection)
        breakdown = await (_in_total(connection) if totals else _by_store(connection))
        stopped = await vitals.read_stopped_projections(connection)

    held = Gauge("rowcast_sending_held", "1 while nothing is sent for this reason.", labels=["reason"])
    held.add_metric(["restored"], whole.restored)
    held.add_metric(["setting"], context.runtime.settings.hold)
    metrics = [
        *_families(INSTALLATION, [], {(): whole}),
        held,
        Gauge("rowcast_stopped_projections", "Projections that an error has stopped.", len(stopped)),
        *breakdown,
    ]
    return generate_latest(_Reading(metrics))


async def _by_store(connection: Connection) -> list[Metric]:
    stores = {(store.store_id,): store for store in await vitals.read_stores(connection)}
    subscribers = {
        (each.store_id, each.kind, each.id): each for each in await vitals.read_subscribers(connection)
    }
    return [
        *_families(STORE, ["store"], stores),
        *_families(
            PUBLIC, ["store"], {(each.store_id,): each for each in await read_public_vitals(connection)}
        ),
        *_families(SUBSCRIBER, ["store", "kind", "id"], subscribers),
    ]


async def _in_total(connection: Connection) -> list[Metric]:
    public = await read_public_vitals(connection)
    return [
        *_families(STORE + SUBSCRIBER, [], {(): await vitals.read_totals(connection)}),
        *_families(PUBLIC, [], {(): in_total(public)} if public else {}),
    ]


def _families(
    definitions: list[Definition], labels: list[str], rows: Mapping[Any, object]
) -> Iterator[Metric]:
    for family_class, name, field, description in definitions:
        family = family_class(f"rowcast_{name}", description, labels=labels)
        for label_values, row in rows.items():
            family.add_metric(label_values, getattr(row, field))
        yield family
