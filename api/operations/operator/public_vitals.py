"""Public events and their lookup queues, store by store, for doctor and the metrics."""

from dataclasses import dataclass

from rowcast.adapters.postgres.database import Connection, fetch_all
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.operator.vitals import COUNTED_EXACTLY


@dataclass(frozen=True)
class PublicVitals:
    store_id: str
    public_events: int
    queued_events: int
    # How long the oldest has waited, or 0.
    queued_seconds: float
    # How often in a row the first one's lookup has failed, and why.
    failures: int
    error: str | None = None

    @property
    def is_failing(self) -> bool:
        return self.failures > 0


@dataclass(frozen=True)
class PublicTotals:
    public_events: int
    queued_events: int
    queued_seconds: float
    is_failing: int


async def read_public_vitals(connection: Connection) -> list[PublicVitals]:
    """Only the stores that have had a public event."""
    query = load_queries("exposures")["stores"]
    return await fetch_all(connection, PublicVitals, query, {"counted": COUNTED_EXACTLY})


def in_total(stores: list[PublicVitals]) -> PublicTotals:
    return PublicTotals(
        sum(store.public_events for store in stores),
        sum(store.queued_events for store in stores),
        max((store.queued_seconds for store in stores), default=0),
        sum(store.is_failing for store in stores),
    )
