"""procrastinate, set up to live in Rowcast's schema beside any copy that the host application runs."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Collection, Iterable
from typing import Any

import procrastinate
from procrastinate.jobs import Job
from procrastinate.manager import JobManager
from procrastinate.worker import Worker
from psycopg_pool import AsyncConnectionPool

from rowcast.adapters.postgres.database import CONNECTION_OPTIONS, Connection, connect
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.settings import Settings

QUERIES = load_queries("scheduling")
QUEUE = "rowcast"
# A job is a coroutine that mostly waits for its endpoint, so slow endpoints can't use these up.
JOBS_AT_ONCE = 1000
SHUTDOWN_SECONDS = 30


def function_queue(subscriber_id: str) -> str:
    """The queue that `rowcast.wake_subscribers` uses for a function."""
    return f"{QUEUE}_{subscriber_id}"


async def _prepare(connection: Connection) -> None:
    await connection.set_autocommit(True)
    await connection.execute(QUERIES["prepare_session"])
    await connection.execute(QUERIES["prepare_job_connection"])


def _unchecked_pool(**options: Any) -> AsyncConnectionPool[Any]:
    """Checking doubles the round trips of every job. A dead connection restarts the runner instead."""
    options["check"] = None
    return AsyncConnectionPool(**options)


async def connect_directly(settings: Settings) -> Connection:
    connection = await connect(settings.direct_url)
    await connection.execute(QUERIES["prepare_session"])
    return connection


class _JobManager(JobManager):
    async def fetch_job(self, queues: Iterable[str] | None, worker_id: int) -> Job | None:
        """procrastinate's own query walks every waiting job if it was planned while there were none."""
        query: Any = QUERIES["fetch_job"].decode()
        rows = await self.connector.execute_query_all_async(query, queues=queues, worker_id=worker_id)
        return Job.from_row(rows[0]) if rows else None


@contextlib.asynccontextmanager
async def open_job_queue(settings: Settings) -> AsyncIterator[procrastinate.App]:
    connector = procrastinate.PsycopgConnector(
        # procrastinate's SQL is unqualified, and a search_path lasts only on a direct connection.
        conninfo=settings.direct_url,
        kwargs={name: value for name, value in CONNECTION_OPTIONS.items() if name != "autocommit"},
        configure=_prepare,
        pool_factory=_unchecked_pool,
        min_size=1,
        max_size=2,
        timeout=3,
        reconnect_timeout=3,
    )
    app = procrastinate.App(connector=connector)
    app.job_manager = _JobManager(connector)
    async with app.open_async():
        yield app


class JobRunner(Worker):
    """procrastinate's worker, mended so that a job which arrives during an empty fetch isn't missed."""

    def __init__(
        self,
        app: procrastinate.App,
        queues: Collection[str],
        poll_seconds: float,
        is_loaded: Callable[[], bool],
    ) -> None:
        super().__init__(
            app,
            queues=list(queues),
            concurrency=JOBS_AT_ONCE,
            fetch_job_polling_interval=poll_seconds,
            abort_job_polling_interval=3600,
            update_heartbeat_interval=5,
            shutdown_graceful_timeout=SHUTDOWN_SECONDS,
            delete_jobs="always",
            install_signal_handlers=False,
        )
        self._notified = asyncio.Event()
        self._is_loaded = is_loaded

    def is_stopping(self) -> bool:
        return self._stop_event.is_set()

    async def _handle_notification(self, **notification: Any) -> None:
        self._notified.set()
        await super()._handle_notification(**notification)

    async def _fetch_and_process_jobs(self) -> None:
        self._notified.set()
        while self._notified.is_set():
            if self._is_loaded():
                # Leaves new jobs to a process with a core to spare, if there is one.
                await asyncio.sleep(0.02)
            self._notified.clear()
            await super()._fetch_and_process_jobs()  # type: ignore[no-untyped-call]
