"""procrastinate, set up to live in Rowcast's schema beside any copy that the host application runs."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

import procrastinate
import psycopg
from psycopg_pool import AsyncConnectionPool

from rowcast.adapters.jobs.procrastinate_internals import WakeableWorker
from rowcast.adapters.postgres.connection_options import connection_options
from rowcast.adapters.postgres.database import Connection
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.events.ids import new_id
from rowcast.core.settings import Settings

logger = logging.getLogger(__name__)
QUERIES = load_queries("jobs")
# Any worker takes these. Release 1.0 used the queue `rowcast`, so neither takes the other's jobs.
PERIODIC_QUEUE = "rowcast_periodic"
SHUTDOWN_SECONDS = 30

Job = Callable[[], Awaitable[None]]


class JobQueue:
    def __init__(self, app: procrastinate.App) -> None:
        self._app = app
        # The match and deliver jobs use this process's memory and connections, so it has its own queue.
        self._own_queue = f"rowcast_{new_id()}"
        self._worker = WakeableWorker(
            app,
            queues=[self._own_queue, PERIODIC_QUEUE],
            concurrency=8,
            listen_notify=False,
            fetch_job_polling_interval=2,
            abort_job_polling_interval=3600,
            update_heartbeat_interval=5,
            shutdown_graceful_timeout=SHUTDOWN_SECONDS,
            delete_jobs="always",
            install_signal_handlers=False,
        )

    async def work(self) -> None:
        """Runs jobs until it is cancelled, and then waits for them. It returns if it loses the database."""
        await self._worker.run()  # type: ignore[no-untyped-call]

    def add(self, name: str, job: Job) -> Job:
        """Gives a function that queues the job, waits for it, and raises what it raised."""
        results: asyncio.Queue[Exception | None] = asyncio.Queue()

        async def run() -> None:
            try:
                await job()
            except Exception as error:
                results.put_nowait(error)
            else:
                results.put_nowait(None)

        task = self._register(name, run, queue=self._own_queue)

        async def queue_and_wait() -> None:
            await task.defer_async()
            self._worker.wake()
            if error := await results.get():
                raise error

        return queue_and_wait

    def add_periodic(self, name: str, cron: str, job: Job) -> None:
        async def run(timestamp: int) -> None:
            # The queue retries nothing, as the next run does whatever this one left undone.
            try:
                await job()
            except psycopg.OperationalError as error:
                logger.warning(
                    "A job was cut off from the database", extra={"job": name, "sqlstate": error.sqlstate}
                )
            except Exception:
                logger.exception("A job failed", extra={"job": name})

        task = self._register(name, run, queue=PERIODIC_QUEUE, queueing_lock=f"rowcast.{name}")
        self._app.periodic(cron=cron)(task)

    def _register(self, name: str, run: Callable[..., Awaitable[None]], **options: Any) -> Any:
        register: Callable[[Any], Any] = self._app.task(name=f"rowcast.{name}", **options)
        return register(run)


@contextlib.asynccontextmanager
async def open_job_queue(settings: Settings) -> AsyncIterator[JobQueue]:
    connector = procrastinate.PsycopgConnector(
        # procrastinate's SQL is unqualified, and a search_path lasts only on a direct connection.
        conninfo=settings.direct_url,
        kwargs=connection_options(settings.direct_url),
        configure=_prepare,
        pool_factory=_unchecked_pool,
        min_size=1,
        max_size=1,
        timeout=10,
        reconnect_timeout=3,
    )
    app = procrastinate.App(connector=connector)
    async with app.open_async():
        yield JobQueue(app)


async def _prepare(connection: Connection) -> None:
    await connection.execute(QUERIES["prepare_session"])
    await connection.execute(QUERIES["prepare_job_connection"])


def _unchecked_pool(**options: Any) -> AsyncConnectionPool[Any]:
    """Checking would double the round trips. A dead connection makes the worker reconnect instead."""
    options["check"] = None
    return AsyncConnectionPool(**options)
