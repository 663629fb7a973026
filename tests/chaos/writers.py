"""The application: concurrent writers who journal each change in the transaction that makes it."""

import asyncio
import contextlib
import itertools
import random
import time
from collections import Counter

import psycopg

from tests.chaos.checker import Change, Timing
from tests.chaos.plan import BUSY_STORE

WRITERS = 6
ACCOUNTS = 10_000
# These few are written far more often, so that their events queue up behind each other.
BUSY_ACCOUNTS = 100
BUSY_ACCOUNT_SHARE = 0.05
ROWS_IN_A_STATEMENT = (1, 1, 2, 20, 50)
BUSY_STORE_SHARE = 0.2
MOVED_AFTER_A_BURST = 20

SCHEMA = """
create table branches (id text primary key, store text);
create table accounts (
    store text, id int primary key, amount int, write_id bigint,
    branch text references branches on delete cascade);
create index on accounts (branch);
create table journal (
    place bigint generated always as identity, verb text, store text, id int, amount int, write_id bigint);
select rowcast.track('branches', resource => 'branch', store_column => 'store');
-- Rowcast must find an account's store through its branch. The checker goes by its own column.
select rowcast.track('accounts', resource => 'account', store_via => 'branch');
create function join_main_branch() returns trigger language plpgsql as $$
begin
    insert into branches values (new.store, new.store) on conflict do nothing;
    new.branch := new.store;
    return new;
end
$$;
create trigger join_main_branch before insert or update of store on accounts
for each row execute function join_main_branch();
"""
# The place is drawn while the row is locked, so one account's places are in commit order.
SAVE = """
with saved as (
    insert into accounts select * from unnest(%s::text[], %s::int[], %s::int[], %s::bigint[])
    on conflict (id) do update set amount = excluded.amount, write_id = excluded.write_id
    returning case when xmax = 0 then 'created' else 'updated' end, store, id, amount, write_id)
insert into journal (verb, store, id, amount, write_id) select * from saved
returning verb, store, id, amount, write_id
"""
DELETE = """
with deleted as (delete from accounts where id = any (%s) returning 'deleted', store, id, amount, write_id)
insert into journal (verb, store, id, amount, write_id) select * from deleted
returning verb, store, id, amount, write_id
"""
# To its old store a moved row is deleted, and to its new store it is created.
MOVE = """
with locked as (
    select store, id, amount, write_id from accounts
    where id = any (%(ids)s::int[]) and store <> %(store)s order by id for update),
moved as (
    update accounts
    set store = %(store)s, write_id = (%(write_ids)s::bigint[])[array_position(%(ids)s::int[], locked.id)]
    from locked where accounts.id = locked.id
    returning accounts.store, accounts.id, accounts.amount, accounts.write_id)
insert into journal (verb, store, id, amount, write_id)
select * from (select 'deleted' as verb, * from locked union all select 'created', * from moved) changes
order by id, verb desc
returning verb, store, id, amount, write_id
"""
# A cascade takes two statements. The first gives each account a branch of its own, in the same store.
SPLIT_OFF = """
with locked as (
    select store, id, (%(write_ids)s::bigint[])[array_position(%(ids)s::int[], id)] as write_id
    from accounts where id = any (%(ids)s::int[]) order by id for update),
opened as (insert into branches select 'own-' || write_id, store from locked),
saved as (
    update accounts set branch = 'own-' || locked.write_id, write_id = locked.write_id
    from locked where accounts.id = locked.id
    returning 'updated', accounts.store, accounts.id, accounts.amount, accounts.write_id)
insert into journal (verb, store, id, amount, write_id) select * from saved
returning verb, store, id, amount, write_id
"""
CLOSE_BRANCHES = """
with closed as (delete from branches where id = any (%s::text[]) returning id)
insert into journal (verb, store, id, amount, write_id)
select 'deleted', store, accounts.id, amount, write_id from accounts join closed on closed.id = branch
returning verb, store, id, amount, write_id
"""


def read_truth(url):
    """The journal, and the rows that it should lead to."""
    with psycopg.connect(url) as db:
        journal = db.execute("select verb, store, id, amount, write_id from journal order by place")
        accounts = db.execute("select store, id, amount, write_id from accounts").fetchall()
        return [Change(*row) for row in journal], accounts


class Writers:
    def __init__(self, url, plan):
        self._url = url
        self._plan = plan
        self._write_ids = itertools.count(1)
        self._stores = plan.store_ids
        self._steady_writes = 0
        self._steady_goal = plan.writes - plan.bursts * plan.burst_rows
        self.committed = []
        self.undone = []
        self.unanswered = []
        self.timings = {}
        self.counts = Counter()

    @property
    def progress(self):
        """From 0 to 1. Bursts don't count, so that the other writers go on right behind one."""
        return self._steady_writes / self._steady_goal

    async def run(self, disruptions):
        """Goes on past the planned writes until the `disruptions` tasks are done, so that all meet load."""
        self._started_at = time.monotonic()
        bursts = asyncio.create_task(self._write_bursts())

        def is_over():
            return self.progress >= 1 and all(task.done() for task in (bursts, *disruptions))

        await asyncio.gather(bursts, *(self._write(number, is_over) for number in range(WRITERS)))

    def _connect(self):
        options = "-c lock_timeout=50ms -c synchronous_commit=on"
        return psycopg.AsyncConnection.connect(self._url, options=options)

    async def _write(self, number, is_over):
        chance = random.Random(f"{self._plan.seed} writer {number}")
        while not is_over():
            try:
                async with await self._connect() as db:
                    while not is_over() and not db.closed:
                        await self._keep_pace()
                        await self._transact(db, chance, is_long=number == 0)
            except psycopg.OperationalError:
                await asyncio.sleep(0.1)

    async def _write_bursts(self):
        """Each adds rows to the busy store in one statement, and then moves its last ones to another store.

        A matcher that is fair to the other store must still keep those moves behind the burst.
        """
        plan, chance = self._plan, random.Random(f"{self._plan.seed} bursts")
        fresh_ids = itertools.count(ACCOUNTS)
        while self.counts["bursts"] < plan.bursts:
            await asyncio.sleep(0.05)
            if self.progress < (self.counts["bursts"] + 0.5) / (plan.bursts + 1):
                continue
            ids = list(itertools.islice(fresh_ids, plan.burst_rows))
            with contextlib.suppress(psycopg.OperationalError):
                async with await self._connect() as db:
                    await self._commit(db, await self._save(db, chance, ids, [BUSY_STORE] * len(ids)))
                    self.counts["bursts"] += 1
                    await self._commit(db, await self._move(db, chance, ids[-MOVED_AFTER_A_BURST:]))

    async def _keep_pace(self):
        due_at = self._started_at + self._plan.seconds * self.progress
        await asyncio.sleep(max(0, due_at - time.monotonic()))

    async def _transact(self, db, chance, is_long):
        # Each change, with the time at which its statement was sent.
        changes = {}
        try:
            for _ in range(chance.randint(1, 4)):
                step = self._change_rows_in_savepoint if chance.random() < 0.2 else self._change_rows
                changes |= await step(db, chance)
            if is_long:
                # Its events are older than hundreds that will have been delivered by the time it commits.
                await asyncio.sleep(chance.uniform(0, self._plan.seconds / 20))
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
            self._note_unanswered(changes, time.monotonic())
            db.pgconn.send_query(b"commit")
            await db.close()
        else:
            await self._commit(db, changes)
            self._steady_writes += len(changes)

    async def _commit(self, db, changes):
        sent_at = time.monotonic()
        try:
            await db.commit()
        except psycopg.OperationalError:
            self._note_unanswered(changes, sent_at)
            raise
        answered_at = time.monotonic()
        self.committed += changes
        self.timings |= {change: Timing(at, sent_at, answered_at) for change, at in changes.items()}

    async def _roll_back(self, db, changes):
        self._note_undone(changes)
        self.counts["rollbacks"] += 1
        await db.rollback()

    def _note_undone(self, changes):
        # A deletion has no write id of its own, so the same one may be committed later.
        self.undone += [change for change in changes if change.verb != "deleted"]

    def _note_unanswered(self, changes, sent_at):
        self.unanswered += changes
        for change, written_at in changes.items():
            # If a deletion was tried before, that try may be the one that committed.
            self.timings.setdefault(change, Timing(written_at, sent_at))

    async def _change_rows_in_savepoint(self, db, chance):
        await db.execute("savepoint step")
        changes = await self._change_rows(db, chance)
        if chance.random() < 0.5:
            await db.execute("release step")
            return changes
        self._note_undone(changes)
        self.counts["savepoints rolled back"] += 1
        await db.execute("rollback to step")
        return {}

    async def _change_rows(self, db, chance):
        ids = sorted({_some_account(chance) for _ in range(chance.choice(ROWS_IN_A_STATEMENT))})
        roll = chance.random()
        if roll < 0.06:
            return await self._delete_by_cascade(db, ids)
        if roll < 0.15:
            return await _journalled(db, DELETE, (ids,))
        if roll < 0.25:
            return await self._move(db, chance, ids)
        return await self._save(db, chance, ids, [self._some_store(chance) for _ in ids])

    def _some_store(self, chance):
        return BUSY_STORE if chance.random() < BUSY_STORE_SHARE else chance.choice(self._stores)

    async def _save(self, db, chance, ids, stores):
        """A row that exists stays in its store."""
        amounts = [chance.randrange(1000) for _ in ids]
        return await _journalled(db, SAVE, (stores, ids, amounts, [next(self._write_ids) for _ in ids]))

    async def _delete_by_cascade(self, db, ids):
        write_ids = [next(self._write_ids) for _ in ids]
        changes = await _journalled(db, SPLIT_OFF, {"ids": ids, "write_ids": write_ids})
        self.counts["deletions by a cascade, committed or not"] += len(changes)
        return changes | await _journalled(db, CLOSE_BRANCHES, ([f"own-{each}" for each in write_ids],))

    async def _move(self, db, chance, ids):
        write_ids = [next(self._write_ids) for _ in ids]
        changes = await _journalled(
            db, MOVE, {"ids": ids, "store": self._some_store(chance), "write_ids": write_ids}
        )
        self.counts["moves between stores, committed or not"] += len(changes) // 2
        return changes


def _some_account(chance):
    return chance.randrange(BUSY_ACCOUNTS if chance.random() < BUSY_ACCOUNT_SHARE else ACCOUNTS)


async def _journalled(db, statement, parameters):
    sent_at = time.monotonic()
    rows = await db.execute(statement, parameters)
    return {Change(*row): sent_at for row in await rows.fetchall()}
