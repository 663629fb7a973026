"""The jobs that a worker runs, and the nudges that reach those already running."""

import functools
import logging
from collections.abc import Awaitable, Callable, Collection
from typing import Any

import procrastinate
import psycopg

from rowcast.adapters.delivering.deliver_job import DeliverJob
from rowcast.adapters.delivering.services import Extension, Services
from rowcast.adapters.jobs.housekeeping import tidy
from rowcast.adapters.jobs.job_queue import QUEUE, JobRunner, connect_directly, function_queue
from rowcast.adapters.jobs.retention import run_retention
from rowcast.adapters.matching.match_job import MatchJob
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.targets.couriers import open_courier

logger = logging.getLogger(__name__)
LINGER_SECONDS = 1.0
# Among this many subscribers the next event is unlikely to be for the same one.
MOST_LINGERING = 100


class Jobs:
    """Lives for one spell of connection to the database. With `draining`, nothing waits for more work."""

    def __init__(
        self,
        app: procrastinate.App,
        services: Services,
        extension: Extension | None,
        function_ids: Collection[str],
        *,
        draining: bool,
    ) -> None:
        self.queues = {QUEUE, *map(function_queue, function_ids)}
        # The poll finds jobs that were queued before the runner began to listen.
        poll_seconds = 0.05 if draining else 1
        self.runner = JobRunner(app, self.queues, poll_seconds, is_loaded=lambda: self._match_job.is_behind)
        self._serving: dict[str, DeliverJob] = {}
        self.last_error: Exception | None = None
        self._services = services
        self._open_courier = functools.partial(open_courier, services=services, extension=extension)
        self._draining = draining
        self._match_job: MatchJob = MatchJob(services.settings, self.runner.is_stopping, linger=not draining)

        self._register(app, "match", self._match_job.run)
        self._register(app, "deliver", self._deliver)
        for name, cron, chore in (
            ("tidy", "* * * * *", self._tidy),
            ("retain", "*/10 * * * *", self._retain),
        ):
            task = self._register(app, name, chore, queueing_lock=f"rowcast.{name}")
            if not draining:
                app.periodic(cron=cron)(task)

    @property
    def busy(self) -> bool:
        return self._match_job.is_running or bool(self._serving)

    async def hear_nudges(self) -> None:
        async with await connect_directly(self._services.settings) as connection:
            await connection.execute(load_queries("delivering")["listen_for_nudges"])
            async for nudge in connection.notifies():
                if job := self._serving.get(nudge.payload):
                    job.attention.set()

    async def aclose(self) -> None:
        await self._match_job.aclose()

    def _register(
        self, app: procrastinate.App, name: str, job: Callable[..., Awaitable[None]], **options: Any
    ) -> Any:
        async def run(**arguments: Any) -> None:
            # Never retried by the queue: what a failed job left undone is found again within a second.
            try:
                await job(**arguments)
            except psycopg.OperationalError as error:
                self.last_error = error
                logger.warning(
                    "A job was cut off from the database", extra={"job": name, "sqlstate": error.sqlstate}
                )
            except Exception as error:
                self.last_error = error
                logger.exception("A job failed", extra={"job": name})

        register: Callable[[Any], Any] = app.task(name=f"rowcast.{name}", queue=QUEUE, **options)
        return register(run)

    async def _deliver(self, subscriber_id: str) -> None:
        linger_seconds = 0 if self._draining or len(self._serving) >= MOST_LINGERING else LINGER_SECONDS
        job = DeliverJob(
            self._services, subscriber_id, self._open_courier, self.runner.is_stopping, linger_seconds
        )
        if self._services.settings.hold or not await job.take_lease():
            return
        self._serving[subscriber_id] = job
        try:
            await job.run()
        finally:
            if self._serving.get(subscriber_id) is job:
                del self._serving[subscriber_id]

    async def _tidy(self, timestamp: int) -> None:
        await tidy(self._services.database)

    async def _retain(self, timestamp: int) -> None:
        await run_retention(self._services.database, self._services.settings)
