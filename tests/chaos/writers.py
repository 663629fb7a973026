"""The application: concurrent writers who journal each change in the transaction that makes it."""

import asyncio
import itertools
import random
import time
from collections import Counter

import psycopg

from tests.chaos.checker import Change

STORES = ("north", "south")
WRITERS = 6
ACCOUNTS = 4000
# A tenth of the writes go to these few, so that their events queue up behind each other.
BUSY_ACCOUNTS = 100

SCHEMA = """
create table accounts (store text, id int primary key, amount int, write_id bigint);
create table journal (
    place bigint generated always as identity, verb text, store text, id int, amount int, write_id bigint);
select rowcast.track('accounts', resource => 'account', store_column => 'store');
"""
# The place is drawn while the row is locked, so one account's places are in commit order.
SAVE = """
with saved as (
    insert into accounts select * from unnest(%s::text[], %s::int[], %s::int[], %s::bigint[])
    on conflict (id) do update set amount = excluded.amount, write_id = excluded.write_id
    returning case when xmax = 0 then 'created' else 'updated' end, *)
insert into journal (verb, store, id, amount, write_id) select * from saved
returning verb, store, id, amount, write_id
"""
DELETE = """
with deleted as (delete from accounts where id = any (%s) returning 'deleted', *)
insert into journal (verb, store, id, amount, write_id) select * from deleted
returning verb, store, id, amount, write_id
"""


def read_truth(url):
    """The journal, and the rows that it should lead to."""
    with psycopg.connect(url) as db:
        journal = db.execute("select verb, store, id, amount, write_id from journal order by place")
        return [Change(*row) for row in journal], db.execute("select * from accounts").fetchall()


class Writers:
    def __init__(self, url, plan):
        self._url = url
        self._plan = plan
        self._write_ids = itertools.count(1)
        self.committed = []
        self.undone = []
        self.unanswered = []
        self.counts = Counter()

    async def run(self):
        self._started_at = time.monotonic()
        await asyncio.gather(*map(self._write, range(WRITERS)))

    async def _write(self, number):
        chance = random.Random(f"{self._plan.seed} writer {number}")
        while len(self.committed) < self._plan.writes:
            try:
                async with await psycopg.AsyncConnection.connect(
                    self._url, options="-c lock_timeout=50ms -c synchronous_commit=on"
                ) as db:
                    while len(self.committed) < self._plan.writes and not db.closed:
                        await self._keep_pace()
                        await self._transact(db, chance, is_long=number == 0)
            except psycopg.OperationalError:
                await asyncio.sleep(0.1)

    async def _keep_pace(self):
        due_at = self._started_at + self._plan.seconds * len(self.committed) / self._plan.writes
        await asyncio.sleep(max(0, due_at - time.monotonic()))

    async def _transact(self, db, chance, is_long):
        changes = []
        try:
            for _ in range(chance.randint(1, 4)):
                step = self._change_rows_in_savepoint if chance.random() < 0.2 else self._change_rows
                changes += await step(db, chance)
            if is_long:
                # Its events are older than hundreds that will have been delivered by the time it commits.
                await asyncio.sleep(chance.uniform(0, self._plan.seconds / 10))
                self.counts["long transactions"] += 1
        except psycopg.errors.LockNotAvailable:
            await self._roll_back(db, changes)
        except psycopg.OperationalError:
            self._note_undone(changes)
            raise
        else:
            await self._end(db, chance.random(), changes)

    async def _end(self, db, roll, changes):
        if roll < 0.1:
            await self._roll_back(db, changes)
        elif roll < 0.11:
            # A crash seldom falls within a COMMIT, so some writers also hang up before its answer.
            self.unanswered += changes
            db.pgconn.send_query(b"commit")
            await db.close()
        else:
            try:
                await db.commit()
            except psycopg.OperationalError:
                self.unanswered += changes
                raise
            self.committed += changes

    async def _roll_back(self, db, changes):
        self._note_undone(changes)
        self.counts["rollbacks"] += 1
        await db.rollback()

    def _note_undone(self, changes):
        # A deletion has no write id of its own, so the same one may be committed later.
        self.undone += [change for change in changes if change.verb != "deleted"]

    async def _change_rows_in_savepoint(self, db, chance):
        await db.execute("savepoint step")
        changes = await self._change_rows(db, chance)
        if chance.random() < 0.5:
            await db.execute("release step")
            return changes
        self._note_undone(changes)
        self.counts["savepoints rolled back"] += 1
        await db.execute("rollback to step")
        return []

    async def _change_rows(self, db, chance):
        count = chance.choice((1, 1, 2, 10))
        ids = sorted(
            {chance.randrange(BUSY_ACCOUNTS if chance.random() < 0.1 else ACCOUNTS) for _ in range(count)}
        )
        if chance.random() < 0.15:
            rows = await db.execute(DELETE, (ids,))
        else:
            stores = [STORES[account % len(STORES)] for account in ids]
            amounts = [chance.randrange(1000) for _ in ids]
            rows = await db.execute(SAVE, (stores, ids, amounts, [next(self._write_ids) for _ in ids]))
        return [Change(*row) for row in await rows.fetchall()]
