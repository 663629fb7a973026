"""One run: sets everything up, disrupts it while the writers write, lets it settle, and has it checked."""

import asyncio
import contextlib
import random
import time
from collections import Counter, defaultdict
from dataclasses import dataclass

import psycopg

from rowcast.adapters.local_postgres.private import PrivatePostgres
from rowcast.adapters.postgres.migrator import migrate
from tests.chaos.api import create_store, open_api, subscribe
from tests.chaos.checker import Subscription, Verdict, check, check_log, journal_faults, owed_changes
from tests.chaos.exposures import EXPOSURES, PUBLIC_PAGE, check_public_log
from tests.chaos.groups import sent_as_themselves
from tests.chaos.log_reader import LogReader
from tests.chaos.pauses import Pauser
from tests.chaos.receivers import FlakyReceiver
from tests.chaos.stream_reader import StreamReader
from tests.chaos.workers import Worker, environment_for
from tests.chaos.writers import SCHEMA, Writers, read_truth

SENDERS = ("native", "httpx", "native")
DISRUPTIONS = {
    "kill": "workers killed",
    "freeze": "workers frozen",
    "crash": "crashes of Postgres",
    "broker": "crashes of Redis",
}
# Once the disruptions are over, this long without progress is a stall.
STALL_SECONDS = 30
PENDING = "select count(*) from rowcast.deliveries where status = 'pending'"


@dataclass
class Outcome:
    figures: dict[str, int]
    verdicts: dict[Subscription, Verdict]
    faults: list[str]


class Trial:
    def __init__(self, plan, folder, say=print):
        self._plan = plan
        self._folder = folder
        self._say = say
        self._chance = random.Random(plan.seed)
        # A crash of the server, as opposed to the machine, loses nothing that fsync would have kept.
        self._postgres = PrivatePostgres(folder / "postgres", fsync=False)
        self._stream = StreamReader(folder)
        self._receivers = {
            each: self._stream
            if each.to_broker
            else FlakyReceiver(f"{plan.seed} {each.store} {each.name}", each.answer_seconds)
            for each in plan.subscriptions
        }
        self._workers = []
        self._pausers = {}
        self._thaws = []
        self._disruptions = Counter()
        self._faults = []

    async def run(self):
        async with contextlib.AsyncExitStack() as stack, asyncio.timeout(self._plan.time_limit):
            await self._set_up(stack)
            async with asyncio.TaskGroup() as group:
                background = [group.create_task(self._supervise()), group.create_task(self._reader.follow())]
                background.append(group.create_task(self._public_reader.follow()))
                await _until(lambda: all(worker.is_working for worker in self._workers))
                self._started_at = time.monotonic()
                disruptions = [group.create_task(self._disrupt())]
                disruptions += [group.create_task(pauser.run()) for pauser in self._pausers.values()]
                await self._writers.run(disruptions)
                written_at = time.monotonic()
                self._report("waiting for the rest to arrive")
                thaws = await asyncio.gather(*self._thaws)
                await self._settle()
                for task in background:
                    task.cancel()
            await self._reader.read_to_end()
            await self._public_reader.read_to_end()
            seconds = {
                "seconds writing": written_at - self._started_at,
                "seconds settling": time.monotonic() - written_at,
            }
            return self._judge(thaws, seconds)

    async def _set_up(self, stack):
        self._url = stack.enter_context(self._postgres).create_database("chaos")
        migrate(self._url)
        with psycopg.connect(self._url) as db:
            db.execute(SCHEMA + EXPOSURES)
        environment = environment_for(self._url, self._stream.server.url)
        for number, sender in enumerate(SENDERS, 1):
            self._workers.append(Worker(f"worker{number}", self._folder, environment, sender))
            stack.callback(self._workers[-1].kill)
        self._writers = Writers(self._url, self._plan)
        self._reader = LogReader(self._url)
        self._public_reader = LogReader(self._url, PUBLIC_PAGE)
        api = await stack.enter_async_context(open_api(self._folder, environment))
        for store in self._plan.store_ids:
            await create_store(api, store)
        for each, receiver in self._receivers.items():
            subscription_id = await subscribe(
                api, each, await stack.enter_async_context(receiver.listening())
            )
            if each.catch_up:
                self._pausers[each] = Pauser(api, each, subscription_id, self._plan, self._writers)

    async def _disrupt(self):
        plan = self._plan
        kinds = ["kill"] * plan.kills + ["freeze"] * plan.freezes + ["crash"] * plan.crashes
        kinds += ["broker"] * plan.broker_crashes
        self._chance.shuffle(kinds)
        for number, kind in enumerate(kinds, 1):
            due = (number - self._chance.random() / 2) / (len(kinds) + 1)
            await _until(lambda due=due: self._writers.progress >= due)
            if kind == "crash":
                await asyncio.to_thread(self._postgres.crash)
                await asyncio.sleep(self._chance.uniform(0, 1.5))
                await asyncio.to_thread(self._postgres.start)
            elif kind == "broker":
                await self._stream.crash()
            else:
                if kind == "freeze":
                    # With every worker frozen, nobody would take the leases over.
                    await _until(lambda: sum(not worker.is_frozen for worker in self._workers) > 1)
                working = await _until(lambda: [worker for worker in self._workers if worker.is_working])
                victim = working[int(self._chance.random() * len(working))]
                if kind == "kill":
                    victim.kill_and_restart()
                else:
                    self._thaws.append(victim.freeze())
            self._disruptions[DISRUPTIONS[kind]] += 1
            self._report(f"{kind} ({number} of {len(kinds)})")

    def _report(self, step):
        requests = sum(len(receiver.requests) for receiver in self._receivers.values())
        seconds, writes = time.monotonic() - self._started_at, len(self._writers.committed)
        self._say(f"{seconds:>4.0f} s {writes:>8,} writes {requests:>8,} requests  {step}")

    async def _settle(self):
        """Waits for all that is owed, and then until nothing is pending, so that late repeats are seen."""
        journal, _ = await asyncio.to_thread(read_truth, self._url)
        owed = await asyncio.to_thread(self._owed_to_receivers, journal)
        receivers = self._receivers.values()
        last, moved_at = None, time.monotonic()
        async with await psycopg.AsyncConnection.connect(self._url, autocommit=True) as db:
            while True:
                owed = {each: changes for each, changes in owed.items() if not changes <= each.accepted}
                unread = sum(
                    max(len(journal) - len(each.events), 0) for each in (self._reader, self._public_reader)
                )
                # Counting costs a scan, so it waits until nothing else is missing.
                is_over = not (owed or unread or await _count_pending(db))
                progress = (is_over, unread, sum(len(receiver.accepted) for receiver in receivers))
                if progress != last:
                    last, moved_at = progress, time.monotonic()
                # A worker that has only just thawed may still have something to send, hence the second.
                if time.monotonic() - moved_at > (1 if is_over else STALL_SECONDS):
                    break
                await asyncio.sleep(0.25)
            if not is_over:
                self._faults.append(
                    f"Stalled with {unread} events not in the log, {len(owed)} receivers still waiting "
                    f"and {await _count_pending(db)} deliveries pending"
                )

    def _owed_to_receivers(self, journal):
        journal_of, timings = _by_store(journal), self._writers.timings
        owed = {}
        for each, receiver in self._receivers.items():
            changes = owed_changes(each, journal_of[each.store], self._pauses_of(each), timings)
            owed[receiver] = set(sent_as_themselves(changes) if each.coalesce_ms else changes)
        return owed

    def _pauses_of(self, subscription):
        return self._pausers[subscription].pauses if subscription in self._pausers else ()

    async def _supervise(self):
        while True:
            await asyncio.sleep(0.1)
            for worker in self._workers:
                worker.restart_if_ended()

    def _judge(self, thaws, seconds):
        journal, accounts = read_truth(self._url)
        writers = self._writers
        faults = self._faults + journal_faults(journal, accounts, writers.committed, writers.undone)
        faults += [fault for worker in self._workers for fault in worker.faults + worker.logged_crashes()]

        journal_of = _by_store(journal)
        pauses = {each: self._pauses_of(each) for each in self._receivers}
        verdicts = {
            each: check(each, journal_of[each.store], receiver.requests, thaws, pauses[each], writers.timings)
            for each, receiver in self._receivers.items()
        }
        requests = {False: [], True: []}
        for each, receiver in self._receivers.items():
            requests[each.public] += receiver.requests
        found = {f"{each.store}, {each.name}": verdict.faults for each, verdict in verdicts.items()}
        found["The log"] = check_log(journal, writers.timings, self._reader.events, requests[False])
        found["The public log"] = check_public_log(
            journal, writers.timings, self._public_reader.events, requests[True]
        )
        faults += [
            f"{where}: {len(changes)} {kind}, such as {changes[0]} with {writers.timings.get(changes[0])}"
            for where, kinds in found.items()
            for kind, changes in kinds.items()
        ]
        # A fault's times can be looked up here, to see which pause its change met.
        (self._folder / "pauses.txt").write_text(
            "".join(f"{each.store}, {each.name}: {pause}\n" for each in pauses for pause in pauses[each])
        )
        figures = {
            "writes committed": len(journal),
            "writes undone": len(writers.undone),
            "writes whose COMMIT got no answer": len(writers.unanswered),
            **writers.counts,
            **self._disruptions,
            "pauses": sum(map(len, pauses.values())),
            "events read by cursor": len(self._reader.events),
            "public events read by cursor": len(self._public_reader.events),
            **{name: round(value) for name, value in seconds.items()},
        }
        return Outcome(figures, verdicts, faults)


def _by_store(journal):
    journal_of = defaultdict(list)
    for change in journal:
        journal_of[change.store].append(change)
    return journal_of


async def _count_pending(db):
    (count,) = await (await db.execute(PENDING)).fetchone()
    return count


async def _until(condition):
    while not (value := condition()):  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    return value
