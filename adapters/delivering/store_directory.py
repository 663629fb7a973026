"""Stores' names, sources and modes, for the envelopes of subscriptions that serve every store."""

import asyncio
from collections.abc import Collection, Iterable
from time import monotonic

import psycopg

from rowcast.adapters.postgres.database import Database, fetch_all
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.delivery.attempts import DueDelivery, Outcome
from rowcast.core.events.event import Store

QUERIES = load_queries("stores")
# For a delivery whose store can't be read. It spends no attempt.
WAIT_FOR_STORE = Outcome(wait_seconds=1)
# An idle dispatcher doesn't read the change feed, so entries also expire, as couriers do.
_LIFE_SECONDS = 60
_MOST_KEPT = 50_000


class StoreDirectory:
    def __init__(self) -> None:
        self._stores: dict[str, Store] = {}
        self._emptied_at = 0.0
        self._edit_count = 0
        self._wanted: set[str] = set()
        self._reading = asyncio.Lock()

    def store(self, store_id: str) -> Store:
        """Call it straight after `load`. Otherwise it may give a long stand-in, good only for measuring."""
        return self._stores.get(store_id) or Store(store_id, "x" * 800, "x" * 700, "live")

    async def load(self, database: Database, deliveries: Iterable[DueDelivery]) -> bool:
        """False if the database can't be read. Attempts that ask at the same time share one query."""
        if monotonic() - self._emptied_at > _LIFE_SECONDS or len(self._stores) > _MOST_KEPT:
            self.forget([None])
        store_ids = {delivery.event.store_id for delivery in deliveries}
        while missing := store_ids.difference(self._stores):
            self._wanted |= missing
            try:
                async with self._reading:
                    await self._read_wanted(database)
            except psycopg.OperationalError:
                return False
        return True

    def forget(self, store_ids: Collection[str | None]) -> None:
        """None stands for every store."""
        self._edit_count += 1
        if None in store_ids:
            self._stores, self._emptied_at = {}, monotonic()
        for store_id in filter(None, store_ids):
            self._stores.pop(store_id, None)

    async def _read_wanted(self, database: Database) -> None:
        wanted, self._wanted = list(self._wanted.difference(self._stores)), set()
        if wanted:
            edit_count = self._edit_count
            async with database.connection() as connection:
                stores = await fetch_all(connection, Store, QUERIES["for_envelopes"], {"ids": wanted})
            # An answer from before an edit must not outlast it.
            if edit_count == self._edit_count:
                self._stores |= {store.id: store for store in stores}
