"""A consumer that follows the log with the last id as its cursor, as the docs say that it may."""

import asyncio
import contextlib

import psycopg

from tests.chaos.checker import Change, LoggedEvent

PAGE = """
select id, split_part(type, '.', 2), store_id,
       (data -> 'id')::int, (data -> 'amount')::int, (data -> 'write_id')::bigint
from rowcast.events where id > %s and resource = 'account' order by id limit 2000
"""


class LogReader:
    def __init__(self, url, page=PAGE):
        self._page = page
        self._url = url
        self.events = []

    async def follow(self):
        while True:
            with contextlib.suppress(psycopg.OperationalError):
                async with await psycopg.AsyncConnection.connect(self._url, autocommit=True) as db:
                    while True:
                        await self._read_page(db)
                        await asyncio.sleep(0.03)
            await asyncio.sleep(0.1)

    async def read_to_end(self):
        async with await psycopg.AsyncConnection.connect(self._url, autocommit=True) as db:
            while await self._read_page(db):
                pass

    async def _read_page(self, db):
        last_id = self.events[-1].event_id if self.events else ""
        # A plan that was prepared while the log was empty would scan all of it.
        rows = await (await db.execute(self._page, (last_id,), prepare=False)).fetchall()
        self.events += [LoggedEvent(event_id, Change(*change)) for event_id, *change in rows]
        return rows
