"""For an application's own tests: do what a worker would, and look at the events, with no sleeping."""

from contextlib import closing
from typing import Any

from msgspec.structs import replace

from rowcast.adapters.apps.extension import AppExtension
from rowcast.adapters.environment import read_settings
from rowcast.adapters.event_loop import run_in_thread
from rowcast.adapters.jobs.worker import drain
from rowcast.adapters.postgres.database import (
    Connection,
    connect,
    fetch_documents,
    fetch_value,
    open_database,
)
from rowcast.adapters.postgres.migrator import migrate
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.framework import hosts
from rowcast.api.framework.app import App
from rowcast.core.errors import Conflict, InvalidInput
from rowcast.core.events.event import LoggedEvent
from rowcast.core.events.topics import any_topic_matches, check_topics
from rowcast.core.filters import FilterSource, compile_filter, subject_of
from rowcast.core.handlers.events import Event, decode_event
from rowcast.core.settings import Settings

QUERIES = load_queries("harness")


class Harness:
    """Installs Rowcast in a test database, loads `app`, and remembers the events committed from now on.

    `database` is a URL or whole Settings. Under Django it may be an entry of DATABASES, by default `default`,
    and `app` then defaults to the project's. `events` and `one` drain first. It works in async tests too.
    """

    def __init__(self, database: str | Settings | None = None, app: App | None = None) -> None:
        self._settings, app = _resolve(database, app)
        self._require_commits()
        self._failures: list[BaseException] = []
        self._extension = AppExtension(app, on_failure=self._failures.append)
        self._recorded: list[LoggedEvent] = []
        migrate(self._settings.database_url)
        self._cursor = run_in_thread(self._begin())

    def drain(self, *, check: bool = True) -> list[Event[Any]]:
        """Does all that is due, and gives the events since the last drain.

        Raises what a function or projection raised, unless `check` is false.
        """
        self._require_commits()
        self._failures.clear()
        new = run_in_thread(self._drain())
        self._recorded += new
        if check and self._failures:
            raise self._failures[0]
        return [decode_event(event) for event in new]

    def events(self, *topics: str, filter: FilterSource | None = None) -> list[Event[Any]]:
        """All events so far, oldest first, or those that match."""
        if topics:
            check_topics(topics)
        passes = compile_filter(filter)
        self.drain()
        return [
            decode_event(event)
            for event in self._recorded
            if (not topics or any_topic_matches(topics, event.type)) and passes(subject_of(event))
        ]

    def one(self, topic: str, *, filter: FilterSource | None = None) -> Event[Any]:
        """Asserts that exactly one event matches, and gives it."""
        __tracebackhide__ = True
        found = self.events(topic, filter=filter)
        if len(found) != 1:
            wanted = f"{topic} where {filter}" if filter else topic
            seen = ", ".join(event.type for event in self._recorded[-50:]) or "none"
            raise AssertionError(f"Expected one {wanted}, but found {len(found)}. The events were: {seen}")
        return found[0]

    def skip_waits(self) -> None:
        """Makes every retry and every flow's wait due now. The next drain runs them."""
        run_in_thread(self._skip_waits())

    def _require_commits(self) -> None:
        if hosts.current:
            hosts.current.require_commits(self._settings.database_url)

    async def _prepare(self, connection: Connection) -> None:
        if await fetch_value(connection, QUERIES["must_not_adopt"]):
            raise Conflict(
                "This database is a copy with subscriptions or flows, whose targets may be real. "
                "If they are safe to call, run `select rowcast.adopt()` first."
            )
        # Rowcast takes a clone of a template database for a restored copy, and does nothing in it until it
        # is adopted.
        await connection.execute(QUERIES["adopt"])

    async def _begin(self) -> str:
        async with open_database(self._settings) as database:
            async with database.connection() as connection:
                await self._prepare(connection)
            await drain(self._settings)
            await self._extension.save(database)
            async with database.connection() as connection:
                return str(await fetch_value(connection, QUERIES["head"]))

    async def _drain(self) -> list[LoggedEvent]:
        with closing(self._extension):
            await drain(self._settings, self._extension)
        async with await connect(self._settings.database_url) as connection:
            new = await fetch_documents(connection, LoggedEvent, QUERIES["after"], {"id": self._cursor})
        self._cursor = new[-1].id if new else self._cursor
        return new

    async def _skip_waits(self) -> None:
        async with await connect(self._settings.database_url) as connection:
            await connection.execute(QUERIES["skip_waits"])


def clean_harness(database: str | Settings, app: App | None = None) -> Harness:
    """A Harness that first deletes Rowcast's events and pending work, and lets projections start again."""
    return _CleanHarness(database, app)


class _CleanHarness(Harness):
    async def _prepare(self, connection: Connection) -> None:
        await super()._prepare(connection)
        await connection.execute(QUERIES["empty"])


def _resolve(database: str | Settings | None, app: App | None) -> tuple[Settings, App]:
    if isinstance(database, Settings):
        return database, app or App()
    name = "default" if database is None else database
    if hosts.current and hosts.current.has_database(name):
        return hosts.current.settings(name), app or hosts.current.app(name)
    if database is None:
        raise InvalidInput("Pass the test database's URL, or Settings.", field="database")
    return replace(read_settings(), database_url=database, listen_url=None), app or App()
