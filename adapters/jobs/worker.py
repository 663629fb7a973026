"""A worker process's main loop, which outlives any loss of the database, and its one-off twin `drain`."""

import asyncio
import contextlib
import gc
import logging
from collections.abc import AsyncIterator, Coroutine
from typing import Any

import procrastinate
import psycopg

from rowcast.adapters.delivering.services import Extension, Services
from rowcast.adapters.http import Resolver, open_sender
from rowcast.adapters.jobs.doorbell import answer_doorbell, wake_due_subscribers
from rowcast.adapters.jobs.housekeeping import tidy
from rowcast.adapters.jobs.job_queue import open_job_queue
from rowcast.adapters.jobs.jobs import Jobs
from rowcast.adapters.jobs.retention import run_retention
from rowcast.adapters.matching.match_job import what_to_match
from rowcast.adapters.open_files import raise_open_file_limit
from rowcast.adapters.postgres.database import connect, open_database
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.errors import Unavailable
from rowcast.core.settings import Settings

logger = logging.getLogger(__name__)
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
        spells: set[asyncio.Task[None]] = set()
        try:
            while not stop.is_set():
                # The next spell starts while this one still waits for its slowest attempt.
                ending = asyncio.Event()
                spells.add(asyncio.create_task(_work_while_connected(services, extension, stop, ending)))
                await ending.wait()
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(stop.wait(), RECONNECT_SECONDS)
                for spell in [spell for spell in spells if spell.done()]:
                    spells.remove(spell)
                    spell.result()
        except BaseException:
            for spell in spells:
                spell.cancel()
            raise
        finally:
            await asyncio.gather(*spells, return_exceptions=not stop.is_set())


async def _work_while_connected(
    services: Services, extension: Extension | None, stop: asyncio.Event, ending: asyncio.Event
) -> None:
    settings = services.settings
    with contextlib.suppress(*_CONNECTION_ERRORS), contextlib.ExitStack() as afterwards:
        afterwards.callback(ending.set)
        await (await connect(settings.direct_url)).close()
        async with _open_jobs(services, extension, draining=False) as jobs:
            logger.info("Worker ready", extra={"hold": settings.hold})
            companions = [extension.follow(services)] if extension else []
            await _run_until_one_ends(jobs, ending, stop.wait(), answer_doorbell(settings), *companions)


async def drain(
    settings: Settings, extension: Extension | None = None, resolver: Resolver | None = None
) -> None:
    """Does all that is due, waiting for any other worker's share of it, and returns."""
    async with _open_services(settings, resolver) as services:
        async with _open_jobs(services, extension, draining=True) as jobs:
            finished = asyncio.Event()
            await _run_until_one_ends(
                jobs, asyncio.Event(), _wait_until_drained(jobs, services, extension, finished)
            )
            if not finished.is_set():
                raise Unavailable("The database went away before everything was done. Run this again.")
        await tidy(services.database)
        await run_retention(services.database, settings)


@contextlib.asynccontextmanager
async def _open_services(settings: Settings, resolver: Resolver | None) -> AsyncIterator[Services]:
    raise_open_file_limit()
    # Batches are thousands of short-lived rows with no cycles, which the default would scan over and over.
    gc.set_threshold(max(gc.get_threshold()[0], 50_000))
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


async def _run_until_one_ends(
    jobs: Jobs, ending: asyncio.Event, *companions: Coroutine[Any, Any, object]
) -> None:
    """procrastinate's worker returns quietly on losing the database, so any ending winds down the rest."""
    runner = jobs.runner.run()  # type: ignore[no-untyped-call]
    tasks = [asyncio.create_task(work) for work in (runner, jobs.hear_nudges(), *companions)]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        if tasks[0] in ended or any(isinstance(task.exception(), _CONNECTION_ERRORS) for task in ended):
            logger.warning("Lost the database")
    finally:
        ending.set()
        # Cancelling the runner is how it is asked to stop: it waits for its jobs.
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in ended:
        task.result()


async def _wait_until_drained(
    jobs: Jobs, services: Services, extension: Extension | None, finished: asyncio.Event
) -> None:
    while not finished.is_set():
        await asyncio.sleep(_DRAIN_POLL_SECONDS)
        if jobs.last_error:
            raise jobs.last_error
        if jobs.busy or await _wake_all_work(jobs, services) or jobs.busy:
            continue
        if not (extension and await extension.catch_up(services)):
            finished.set()


async def _wake_all_work(jobs: Jobs, services: Services) -> bool:
    """Says whether there is any that this worker could do."""
    async with services.database.connection() as connection:
        # Matching makes deliveries and delivering makes events, so the inbox is looked at on both sides.
        had_events = any(await what_to_match(connection))
        has_deliveries = bool(await wake_due_subscribers(connection, services.settings) & jobs.queues)
        if has_events := any(await what_to_match(connection)):
            await connection.execute(load_queries("scheduling")["defer_match"])
    return had_events or has_deliveries or has_events
