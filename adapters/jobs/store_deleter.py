"""The part of a worker that finishes deleting stores."""

import asyncio
import logging

import psycopg

from rowcast.adapters.postgres.database import Connection, Database
from rowcast.adapters.postgres.store_deletion import stores_being_deleted, take_step

logger = logging.getLogger(__name__)


class StoreDeleter:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._has_work = asyncio.Event()

    async def look(self, connection: Connection) -> bool:
        """Wakes `run` if a store is being deleted, and says whether one is."""
        if found := bool(await stores_being_deleted(connection)):
            self._has_work.set()
        return found

    async def run(self) -> None:
        """Runs until it is cancelled."""
        while True:
            await self._has_work.wait()
            self._has_work.clear()
            try:
                while await self._step_each():
                    pass
            except psycopg.Error as error:
                # The next look tries again.
                logger.warning("Could not go on deleting a store", extra={"sqlstate": error.sqlstate})

    async def _step_each(self) -> bool:
        """Stores take turns, so that a large one doesn't keep a small one waiting."""
        async with self._database.connection() as connection:
            store_ids = await stores_being_deleted(connection)
            for store_id in store_ids:
                await take_step(connection, store_id)
        return bool(store_ids)
