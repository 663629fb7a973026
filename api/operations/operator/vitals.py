"""The installation's state as the database has it, for doctor and the metrics."""

from dataclasses import dataclass
from typing import Any

from rowcast.adapters.postgres.database import Connection, fetch_all
from rowcast.adapters.postgres.queries import load_queries

QUERIES = load_queries("vitals")

# A queue longer than this is estimated.
COUNTED_EXACTLY = 10_000


@dataclass(frozen=True)
class Vitals:
    unmatched_events: int
    # The age of the oldest, or 0.
    unmatched_seconds: float
    pending_deliveries: int
    pending_seconds: float
    workers: int
    restored: bool
    lost_events: int
    unacknowledged_lost_events: int


@dataclass(frozen=True)
class StoreVitals:
    store_id: str
    events: int
    capture_faults: int
    # From the write to the end of the successful attempt, over the last five minutes.
    mean_lag_seconds: float
    max_lag_seconds: float


@dataclass(frozen=True)
class SubscriberVitals:
    id: str
    kind: str
    # Empty for a function that serves every store.
    store_id: str
    name: str
    disabled_reason: str | None
    delivered: int
    failed_attempts: int
    dead_letters: int
    failures_in_a_row: int
    # How long its next attempt has been due. 0 while it is switched off.
    overdue_seconds: float

    @property
    def disabled(self) -> bool:
        return self.disabled_reason is not None


@dataclass(frozen=True)
class Totals:
    """The numbers in StoreVitals and SubscriberVitals, over the whole installation."""

    events: int
    capture_faults: int
    mean_lag_seconds: float
    max_lag_seconds: float
    delivered: int
    failed_attempts: int
    dead_letters: int
    overdue_seconds: float
    disabled: int


@dataclass(frozen=True)
class StoppedProjection:
    name: str
    reason: str
    # True if a batch keeps failing, and false if only a rebuild helps.
    is_retried: bool


async def read_vitals(connection: Connection) -> Vitals:
    (vitals,) = await fetch_all(connection, Vitals, QUERIES["vitals"], {"counted": COUNTED_EXACTLY})
    return vitals


async def read_stores(connection: Connection) -> list[StoreVitals]:
    return await fetch_all(connection, StoreVitals, QUERIES["stores"])


async def read_subscribers(connection: Connection) -> list[SubscriberVitals]:
    return await fetch_all(connection, SubscriberVitals, QUERIES["subscribers"])


async def read_totals(connection: Connection) -> Totals:
    stores, subscribers = await read_stores(connection), await read_subscribers(connection)
    rows: list[dict[str, Any]] = await fetch_all(connection, dict, QUERIES["totals"])
    return Totals(
        **rows[0],
        events=sum(store.events for store in stores),
        capture_faults=sum(store.capture_faults for store in stores),
        max_lag_seconds=max((store.max_lag_seconds for store in stores), default=0),
        overdue_seconds=max((each.overdue_seconds for each in subscribers), default=0),
        disabled=sum(each.disabled for each in subscribers),
    )


async def read_stopped_projections(connection: Connection) -> list[StoppedProjection]:
    return await fetch_all(connection, StoppedProjection, QUERIES["stopped_projections"])
