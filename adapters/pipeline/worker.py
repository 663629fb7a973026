"""A worker process's main loop, which outlives any loss of the database, and its one-off twin `drain`."""

import asyncio
import contextlib
import logging
import resource
from collections.abc import AsyncIterator, Coroutine
from typing import Any

import procrastinate
import psycopg

from rowcast.adapters.http import Resolver, open_sender
from rowcast.adapters.pipeline.doorbell import answer_doorbell, wake_due_subscribers
from rowcast.adapters.pipeline.housekeeping import tidy
from rowcast.adapters.pipeline.job_queue import open_job_queue
from rowcast.adapters.pipeline.jobs import Jobs
from rowcast.adapters.pipeline.match_job import what_to_match
from rowcast.adapters.pipeline.services import Extension, Services
from rowcast.adapters.postgres.database import connect, open_database
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.retention import run_retention
from rowcast.core.errors import Unavailable
from rowcast.core.settings import Settings

log = logging.getLogger(__name__)
RECONNECT_SECONDS = 0.5
_DRAIN_POLL_SECONDS = 0.02
_CONNECTION_ERRORS = (psycopg.OperationalError, procrastinate.exceptions.ConnectorException)


async def run_worker(
    settings: Settings,
    stop: asyncio.Event,
    extension: Extension | None = None,
    resolver: Resolver | None = None,
) -> None:
    """Matches and delivers until `stop` is set, then lets attempts in flight end and records them."""
    async with _open_services(settings, resolver) as services:
        while not stop.is_set():
            with contextlib.suppress(*_CONNECTION_ERRORS):
                await (await connect(settings.direct_url)).close()
                async with _open_jobs(services, extension, draining=False) as jobs:
                    log.info("Worker ready", extra={"hold": settings.hold})
                    companions = [extension.follow(services)] if extension else []
                    await _run_until_one_ends(jobs, stop.wait(), answer_doorbell(settings), *companions)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), RECONNECT_SECONDS)


async def drain(
    settings: Settings, extension: Extension | None = None, resolver: Resolver | None = None
) -> None:
    """Does all that is due, waiting for any other worker's share of it, and returns."""
    async with _open_services(settings, resolver) as services:
        async with _open_jobs(services, extension, draining=True) as jobs:
            finished = asyncio.Event()
            await _run_until_one_ends(jobs, _wait_until_drained(jobs, services, extension, finished))
            if not finished.is_set():
                raise Unavailable("The database went away before everything was done. Run this again.")
        await tidy(services.database)
        await run_retention(services.database, settings)


@contextlib.asynccontextmanager
async def _open_services(settings: Settings, resolver: Resolver | None) -> AsyncIterator[Services]:
    # Each request in flight is a socket, and the usual soft limit is 1,024.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    async with open_database(settings) as database, open_sender(settings, resolver) as sender:
        yield Services(settings, database, sender)


@contextlib.asynccontextmanager
async def _open_jobs(
    services: Services, extension: Extension | None, *, draining: bool
) -> AsyncIterator[Jobs]:
    await services.database.check()
    function_ids = await extension.register(services) if extension else ()
    async with (
        open_job_queue(services.settings) as app,
        contextlib.aclosing(Jobs(app, services, extension, function_ids, draining=draining)) as jobs,
    ):
        yield jobs


async def _run_until_one_ends(jobs: Jobs, *companions: Coroutine[Any, Any, object]) -> None:
    """procrastinate's worker returns quietly on losing the database, so any ending winds down the rest."""
    runner = jobs.runner.run()  # type: ignore[no-untyped-call]
    tasks = [asyncio.create_task(work) for work in (runner, jobs.hear_nudges(), *companions)]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        if tasks[0] in ended or any(isinstance(task.exception(), _CONNECTION_ERRORS) for task in ended):
            log.warning("Lost the database")
    finally:
        # Cancelling the runner is how it is asked to stop: it waits for its jobs.
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in ended:
        task.result()


async def _wait_until_drained(
    jobs: Jobs, services: Services, extension: Extension | None, finished: asyncio.Event
) -> None:
    while True:
        if jobs.last_error:
            raise jobs.last_error
        # Matching makes deliveries and delivering makes events, so the inbox is looked at on both sides.
        async with services.database.connection() as connection:
            busy = any(await what_to_match(connection)) or jobs.busy
            busy |= bool(await wake_due_subscribers(connection, services.settings) & jobs.queues)
            if any(await what_to_match(connection)):
                busy = True
                await connection.execute(load_queries("scheduling")["defer_match"])
        if not busy and not jobs.busy and not (extension and await extension.catch_up(services)):
            finished.set()
            return
        await asyncio.sleep(_DRAIN_POLL_SECONDS)
