"""A worker's jobs and their connections, for as long as those connections last."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Coroutine
from typing import Any

import procrastinate
import psycopg

from rowcast.adapters.delivering.deliver_job import DeliverJob
from rowcast.adapters.delivering.lease import open_dispatcher_session
from rowcast.adapters.delivering.services import Services
from rowcast.adapters.delivering.target_kinds import TargetKinds
from rowcast.adapters.delivering.waking import find_due_subscribers
from rowcast.adapters.jobs.housekeeping import tidy
from rowcast.adapters.jobs.index_builder import keep_indexes_built
from rowcast.adapters.jobs.job_queue import JobQueue, open_job_queue
from rowcast.adapters.jobs.retention import run_retention
from rowcast.adapters.jobs.store_deleter import StoreDeleter
from rowcast.adapters.jobs.upkeep import Upkeep, open_upkeep_session
from rowcast.adapters.matching.lookup_job import LookupJob
from rowcast.adapters.matching.match_job import MatchJob, open_matcher_session
from rowcast.adapters.postgres.database import Connection

logger = logging.getLogger(__name__)
# The matcher's, the dispatcher's, the upkeep's and the job queue's.
OWN_CONNECTIONS = 4
CONNECTION_ERRORS = (psycopg.OperationalError, procrastinate.exceptions.ConnectorException)
_DRAIN_POLL_SECONDS = 0.02

Work = Coroutine[Any, Any, object]


class Engine:
    """Runs one worker's match, deliver and periodic jobs.

    It sets `ending` as soon as it begins to wind down, which may take as long as its slowest attempt.
    """

    def __init__(
        self,
        services: Services,
        kinds: TargetKinds,
        queue: JobQueue,
        connections: tuple[Connection, Connection, Connection],
        ending: asyncio.Event,
        *,
        is_draining: bool,
    ) -> None:
        self._services, self._queue, self._ending = services, queue, ending
        self._matcher_connection, dispatcher_connection, self._upkeep_connection = connections
        self.delivering = DeliverJob(services, kinds, dispatcher_connection, on_lost=self._lose_database)
        self._lookups = LookupJob(services.database, kinds, self.delivering, is_draining=is_draining)
        self._matching = MatchJob(
            self._matcher_connection, kinds, self.delivering, self._lookups, lingers=not is_draining
        )
        self._deleter = StoreDeleter(services.database)
        self._upkeep = Upkeep(self._upkeep_connection, self.delivering, self._deleter)
        self._run_match_job = queue.add("match", self._match)
        self._matcher_is_in_use = asyncio.Lock()
        self._run_deliver_job = queue.add("deliver", self.delivering.run)

    async def serve(self, *companions: Work) -> None:
        """Works until one of the companions ends, or the database is lost."""
        database, settings = self._services.database, self._services.settings
        self._queue.add_periodic("housekeeping", "* * * * *", lambda: tidy(database))
        self._queue.add_periodic(
            "retention", "*/10 * * * *", lambda: self._unless_ending(run_retention(database, settings))
        )
        await self.run_beside(
            self._keep_matching(), self._upkeep.run(), keep_indexes_built(database), *companions
        )

    async def do_what_is_due(self) -> None:
        """Returns when nothing is left that this worker could do. Pass it to `run_beside`."""
        while True:
            # Matching makes deliveries, and delivering can make events, so the inbox is checked both before
            # and after delivering.
            if await self._matching.look():
                await self._run_match_job()
            was_looking_up = self._lookups.is_busy
            is_clearing = await self._upkeep.free_deliveries()
            is_clearing |= await self._deleter.look(self._upkeep_connection)
            due = await find_due_subscribers(self._upkeep_connection, count_claimed=True)
            if self.delivering.wake(due) or self.delivering.is_busy or is_clearing or was_looking_up:
                await self._upkeep.hear_wake_ups(_DRAIN_POLL_SECONDS)
            elif not await self._matching.look() and not self._lookups.is_busy:
                return

    async def run_beside(self, *companions: Work) -> None:
        """Runs the job queue until any part ends, and then winds down the rest."""
        parts = (
            self._queue.work(),
            self._keep_delivering(),
            self._lookups.run(),
            self._deleter.run(),
            self._ending.wait(),
            *companions,
        )
        tasks = [asyncio.create_task(part) for part in parts]
        try:
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            # procrastinate's worker returns quietly when it loses the database.
            if tasks[0] in ended or any(isinstance(task.exception(), CONNECTION_ERRORS) for task in ended):
                self._lose_database()
        finally:
            self._ending.set()
            self.delivering.stop()
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks[1:], return_exceptions=True)
            # Closing these now lets another worker become the listener and take the match lock, while this
            # one's last attempts finish.
            async with self._matcher_is_in_use:
                await self._matcher_connection.close()
            await self._upkeep_connection.close()
            await asyncio.gather(tasks[0], return_exceptions=True)
        for task in ended:
            task.result()

    def _lose_database(self) -> None:
        if not self._ending.is_set():
            logger.warning("Lost the database")
            self._ending.set()

    async def _keep_matching(self) -> None:
        while await self._matching.wait_for_work():
            await self._run_match_job()

    async def _match(self) -> None:
        async with self._matcher_is_in_use:
            await self._unless_ending(self._matching.run())

    async def _keep_delivering(self) -> None:
        while True:
            await self.delivering.wait_for_work()
            await self._run_deliver_job()

    async def _unless_ending(self, work: Work) -> None:
        """Runs `work`, and cancels it when the engine winds down. It must be safe to cancel at any point."""
        job, ending = asyncio.create_task(work), asyncio.create_task(self._ending.wait())
        try:
            await asyncio.wait([job, ending], return_when=asyncio.FIRST_COMPLETED)
            if job.done():
                job.result()
        finally:
            job.cancel()
            ending.cancel()
            await asyncio.gather(job, ending, return_exceptions=True)


@contextlib.asynccontextmanager
async def open_engine(
    services: Services, kinds: TargetKinds, ending: asyncio.Event, *, is_draining: bool
) -> AsyncIterator[Engine]:
    """It takes all its connections at the start, so that no job is ever left waiting for one."""
    async with contextlib.AsyncExitStack() as stack:
        opened = []
        for open_connection in (open_matcher_session, open_dispatcher_session, open_upkeep_session):
            opened.append(await open_connection(services.settings))
            stack.push_async_callback(opened[-1].close)
        queue = await stack.enter_async_context(open_job_queue(services.settings))
        engine = Engine(
            services, kinds, queue, (opened[0], opened[1], opened[2]), ending, is_draining=is_draining
        )
        stack.push_async_callback(engine.delivering.aclose)
        yield engine
