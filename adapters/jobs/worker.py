"""A worker process's main loop, which outlives any loss of the database, and its one-off twin `drain`."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator

from rowcast.adapters.delivering.services import Services
from rowcast.adapters.http import Resolver, open_sender
from rowcast.adapters.jobs.engine import CONNECTION_ERRORS, OWN_CONNECTIONS, Engine, open_engine
from rowcast.adapters.jobs.housekeeping import tidy
from rowcast.adapters.jobs.index_builder import build_indexes
from rowcast.adapters.jobs.retention import run_retention
from rowcast.adapters.postgres.database import connect, fetch_value, open_database
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.targets.function.extension import Extension
from rowcast.adapters.targets.registry import load_target_kinds
from rowcast.core.errors import Unavailable
from rowcast.core.settings import Settings

logger = logging.getLogger(__name__)
RECONNECT_SECONDS = 0.5
_LONGEST_RECONNECT_SECONDS = 4.0
FEWEST_CONNECTIONS = OWN_CONNECTIONS + 1


async def run_worker(
    settings: Settings,
    stop: asyncio.Event,
    extension: Extension | None = None,
    resolver: Resolver | None = None,
) -> None:
    """Matches and delivers until `stop` is set, then lets attempts in flight end and records them."""
    async with _open_services(settings, resolver) as services:
        engines: set[asyncio.Task[bool]] = set()
        delay = RECONNECT_SECONDS
        try:
            while not stop.is_set():
                # The next engine starts while this one still waits for its slowest attempt.
                ending = asyncio.Event()
                engines.add(newest := asyncio.create_task(_run_engine(services, extension, stop, ending)))
                await ending.wait()
                was_refused = newest.done() and not newest.exception() and newest.result()
                delay = min(2 * delay, _LONGEST_RECONNECT_SECONDS) if was_refused else RECONNECT_SECONDS
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(stop.wait(), delay)
                for engine in [engine for engine in engines if engine.done()]:
                    engines.remove(engine)
                    engine.result()
        except BaseException:
            for engine in engines:
                engine.cancel()
            raise
        finally:
            await asyncio.gather(*engines, return_exceptions=not stop.is_set())


async def _run_engine(
    services: Services, extension: Extension | None, stop: asyncio.Event, ending: asyncio.Event
) -> bool:
    """Says whether it ended because the database had no connections to spare."""
    try:
        async with _open_engine(services, extension, ending, is_draining=False) as engine:
            logger.info("Worker ready", extra={"hold": services.settings.hold})
            try:
                await engine.serve(stop.wait(), *([extension.follow(services)] if extension else []))
            except CONNECTION_ERRORS:
                raise
            except Exception:
                # The next engine starts from what the database holds, so nothing is lost by trying again.
                logger.exception("A job failed")
    except CONNECTION_ERRORS as error:
        # A failed connection carries no SQLSTATE, only the server's words.
        if is_refused := "too many" in str(error) or "connection slots" in str(error):
            logger.warning(
                "The database has too few connections to spare", extra={"needed": FEWEST_CONNECTIONS}
            )
        return is_refused
    finally:
        ending.set()
    return False


async def drain(
    settings: Settings, extension: Extension | None = None, resolver: Resolver | None = None
) -> None:
    """Does all that is due, waiting for any other worker's share of it, and returns."""
    async with _open_services(settings, resolver) as services:
        async with _open_engine(services, extension, asyncio.Event(), is_draining=True) as engine:
            finished = asyncio.Event()
            await engine.run_beside(_drain_engine(engine, services, extension, finished))
            if not finished.is_set():
                raise Unavailable("The database went away before everything was done. Run this again.")
        await tidy(services.database)
        await run_retention(services.database, settings)
        await build_indexes(services.database)


async def _drain_engine(
    engine: Engine, services: Services, extension: Extension | None, finished: asyncio.Event
) -> None:
    await engine.do_what_is_due()
    while extension and await extension.catch_up(services):
        await engine.do_what_is_due()
    finished.set()


@contextlib.asynccontextmanager
async def _open_services(settings: Settings, resolver: Resolver | None) -> AsyncIterator[Services]:
    async with open_database(settings) as database, open_sender(settings, resolver) as sender:
        services = Services(settings, database, sender)
        async with contextlib.aclosing(services.clients):
            yield services


@contextlib.asynccontextmanager
async def _open_engine(
    services: Services, extension: Extension | None, ending: asyncio.Event, *, is_draining: bool
) -> AsyncIterator[Engine]:
    await _fit_connection_limit(services)
    await services.database.check()
    kinds = await load_target_kinds(services, extension)
    async with open_engine(services, kinds, ending, is_draining=is_draining) as engine:
        yield engine


async def _fit_connection_limit(services: Services) -> None:
    """Shrinks the pool to half of what the engine leaves of the role's limit. The rest is for the API."""
    async with await connect(services.settings.direct_url) as connection:
        limit = await fetch_value(connection, load_queries("jobs")["connection_limit"])
    if limit is None:
        return
    if limit < FEWEST_CONNECTIONS:
        raise Unavailable(
            f"A worker needs {FEWEST_CONNECTIONS} connections, but its role may hold only {limit}. "
            "Raise the CONNECTION LIMIT of the role or the database."
        )
    await services.database.resize(
        1, min(services.settings.pool_size, max(1, (limit - OWN_CONNECTIONS) // 2))
    )
