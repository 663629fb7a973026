"""One run: sets everything up, disrupts it while the writers write, lets it settle, and has it checked."""

import asyncio
import contextlib
import random
import time
from dataclasses import dataclass

import psycopg

from rowcast.adapters.local_postgres.private import PrivatePostgres
from rowcast.adapters.postgres.migrator import migrate
from tests.adapters.shop import subscribe
from tests.chaos.checker import Subscription, Verdict, check, journal_faults
from tests.chaos.receivers import SECRET, TIMEOUT_SECONDS, FlakyReceiver
from tests.chaos.workers import Worker
from tests.chaos.writers import SCHEMA, STORES, Writers, read_truth

SUBSCRIPTIONS = (
    Subscription("everything", "north"),
    Subscription("ordered", "north", ordered=True),
    Subscription("ordered, filtered", "south", least_amount=500, ordered=True),
    Subscription("created, deleted", "south", verbs=("created", "deleted")),
)
SENDERS = ("native", "httpx", "native")
# Once the disruptions are over, this long without progress is a stall.
STALL_SECONDS = 30
UNFINISHED = """
select (select count(*) from rowcast.inbox),
       (select count(*) from rowcast.deliveries where status = 'pending')
"""


@dataclass(frozen=True)
class Plan:
    seed: int = 1
    # Committed row changes. Those that are rolled back come on top.
    writes: int = 100_000
    # The writes are spread over this long, or longer if the machine can't keep up.
    seconds: float = 120
    kills: int = 12
    freezes: int = 3
    crashes: int = 9
    time_limit: float = 900


@dataclass
class Outcome:
    figures: dict[str, int]
    verdicts: dict[str, Verdict]
    faults: list[str]


class Trial:
    def __init__(self, plan, folder, say=print):
        self._plan = plan
        self._folder = folder
        self._say = say
        self._chance = random.Random(plan.seed)
        # A crash of the server, as opposed to the machine, loses nothing that fsync would have kept.
        self._postgres = PrivatePostgres(folder / "postgres", fsync=False)
        self._receivers = {each: FlakyReceiver(f"{plan.seed} {each.name}") for each in SUBSCRIPTIONS}
        self._workers = []
        self._thaws = []
        self._faults = []

    async def run(self):
        async with contextlib.AsyncExitStack() as stack:
            self._url = stack.enter_context(self._postgres).create_database("chaos")
            self._install(
                {
                    subscription: await stack.enter_async_context(receiver.listening())
                    for subscription, receiver in self._receivers.items()
                }
            )
            for number, sender in enumerate(SENDERS, 1):
                self._workers.append(Worker(f"worker-{number}", self._folder, self._url, sender))
                stack.callback(self._workers[-1].kill)
            self._writers = Writers(self._url, self._plan)

            async with asyncio.timeout(self._plan.time_limit):
                await self._until(lambda: all(worker.is_working for worker in self._workers))
                started_at = time.monotonic()
                async with asyncio.TaskGroup() as group:
                    group.create_task(self._writers.run())
                    group.create_task(self._disrupt())
                written_at = time.monotonic()
                thaws = await asyncio.gather(*self._thaws)
                await self._settle()
            seconds = {
                "seconds writing": written_at - started_at,
                "seconds settling": time.monotonic() - written_at,
            }
            return self._judge(thaws, seconds)

    def _install(self, urls):
        migrate(self._url)
        with psycopg.connect(self._url) as db:
            db.execute(SCHEMA)
            db.execute(
                "insert into rowcast.stores (id, name) select s, s from unnest(%s::text[]) s", (list(STORES),)
            )
            for each, url in urls.items():
                subscribe(
                    db,
                    url,
                    [f"account.{verb}" for verb in each.verbs],
                    name=each.name,
                    store_id=each.store,
                    ordered=each.ordered,
                    secret=SECRET,
                    retries=100,
                    timeout_ms=TIMEOUT_SECONDS * 1000,
                    **({"filter": f"data.amount >= {each.least_amount}"} if each.least_amount else {}),
                )

    async def _disrupt(self):
        plan = self._plan
        kinds = ["kill"] * plan.kills + ["freeze"] * plan.freezes + ["crash"] * plan.crashes
        self._chance.shuffle(kinds)
        for number, kind in enumerate(kinds, 1):
            due = plan.writes * (number - self._chance.random() / 2) / (len(kinds) + 1)
            await self._until(lambda due=due: len(self._writers.committed) >= due)
            if kind == "crash":
                await asyncio.to_thread(self._postgres.crash)
                await asyncio.sleep(self._chance.uniform(0, 1.5))
                await asyncio.to_thread(self._postgres.start)
            else:
                working = await self._until(lambda: [worker for worker in self._workers if worker.is_working])
                victim = working[int(self._chance.random() * len(working))]
                if kind == "kill":
                    victim.kill_and_restart()
                else:
                    self._thaws.append(victim.freeze())
            self._say(
                f"{number:>3}/{len(kinds)} {kind:<6} at {len(self._writers.committed):,} writes "
                f"and {sum(len(receiver.requests) for receiver in self._receivers.values()):,} requests"
            )

    async def _settle(self):
        """Rowcast's queues say only when to stop waiting, so that late repeats are seen too."""
        last, moved_at = None, time.monotonic()
        async with await psycopg.AsyncConnection.connect(self._url, autocommit=True) as db:
            while any(unfinished := await (await db.execute(UNFINISHED)).fetchone()):
                if unfinished != last:
                    last, moved_at = unfinished, time.monotonic()
                elif time.monotonic() - moved_at > STALL_SECONDS:
                    self._faults.append(
                        "Stalled with {} events unmatched and {} deliveries pending".format(*last)
                    )
                    return
                await self._pause(0.5)
        # A worker that has only just thawed may still have something to send.
        await self._pause(1)

    async def _until(self, condition):
        while not (value := condition()):
            await self._pause(0.02)
        return value

    async def _pause(self, seconds):
        await asyncio.sleep(seconds)
        for worker in self._workers:
            worker.restart_if_ended()

    def _judge(self, thaws, seconds):
        journal, accounts = read_truth(self._url)
        writers = self._writers
        faults = self._faults + journal_faults(journal, accounts, writers.committed, writers.undone)
        faults += [fault for worker in self._workers for fault in worker.faults + worker.logged_crashes()]
        verdicts = {
            subscription.name: check(subscription, journal, receiver.requests, thaws)
            for subscription, receiver in self._receivers.items()
        }
        faults += [
            f"{name}: {len(changes)} {kind}, such as {changes[0]}"
            for name, verdict in verdicts.items()
            for kind, changes in verdict.faults.items()
        ]
        figures = {
            "writes committed": len(journal),
            "writes undone": len(writers.undone),
            "writes whose COMMIT got no answer": len(writers.unanswered),
            **writers.counts,
            **{name: round(value) for name, value in seconds.items()},
        }
        return Outcome(figures, verdicts, faults)
