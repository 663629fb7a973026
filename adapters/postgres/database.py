"""The connection pool, and the few ways in which a named query is run."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any, TypeVar

import msgspec
import psycopg
from psycopg.rows import TupleRow, dict_row
from psycopg.types.json import set_json_dumps, set_json_loads
from psycopg_pool import AsyncConnectionPool, PoolTimeout

from rowcast.adapters.postgres.queries import load_queries
from rowcast.core import exact_json
from rowcast.core.settings import Settings

Connection = psycopg.AsyncConnection[TupleRow]
Database = AsyncConnectionPool[Connection]
Shape = TypeVar("Shape")

CONNECTION_OPTIONS: dict[str, Any] = {
    "autocommit": True,
    # Prepared statements don't survive a transaction pooler.
    "prepare_threshold": None,
    "client_encoding": "utf8",
    "connect_timeout": 5,
    "fallback_application_name": "rowcast",
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    # Keepalives cover only an idle connection. This ends one whose server vanished under a query.
    "tcp_user_timeout": 30_000,
}


async def configure_connection(connection: Connection) -> None:
    set_json_loads(exact_json.decode, connection)
    set_json_dumps(exact_json.encode, connection)
    # Locking and then counting needs this, whatever default the application has given its database.
    await connection.set_isolation_level(psycopg.IsolationLevel.READ_COMMITTED)
    query = load_queries("sessions")["undo_application_defaults"]
    await connection.execute(query, {"backend_pid": connection.info.backend_pid})


async def connect(url: str) -> Connection:
    """One connection outside the pool, for LISTEN and session locks."""
    connection = await psycopg.AsyncConnection.connect(url, **CONNECTION_OPTIONS)
    await configure_connection(connection)
    return connection


@asynccontextmanager
async def open_database(settings: Settings) -> AsyncIterator[Database]:
    """A pool of autocommit connections. Use `connection.transaction()` where statements belong together."""
    pool: Database = AsyncConnectionPool(
        settings.database_url,
        kwargs=CONNECTION_OPTIONS,
        configure=configure_connection,
        min_size=1,
        max_size=settings.pool_size,
        timeout=10,
        # Giving up early lets the next request start afresh; the pool's own backoff would grow for minutes.
        reconnect_timeout=3,
        open=False,
    )
    async with pool:
        yield pool


@asynccontextmanager
async def live_connection(database: Database) -> AsyncIterator[Connection]:
    """A pooled connection that has just answered, for callers who can't simply try again.

    The pool's own `check` would sleep ever longer over each connection that a restart has left dead.
    """
    deadline = time.monotonic() + database.timeout
    while True:
        connection = await _take_connection(database, deadline)
        try:
            try:
                await database.check_connection(connection)
            except psycopg.Error:
                if time.monotonic() < deadline:
                    continue
                raise
            yield connection
            return
        finally:
            # anyio cancels again at every await, which could lose the connection to the pool for good.
            await asyncio.shield(database.putconn(connection))


async def _take_connection(database: Database, deadline: float) -> Connection:
    """Waits while the pool is busy, but not while the server refuses connections."""
    refusals = database.get_stats().get("connections_errors")
    while True:
        try:
            return await database.getconn(timeout=1)
        except PoolTimeout:
            refused = database.get_stats().get("connections_errors") != refusals
            if refused or time.monotonic() >= deadline:
                raise


@asynccontextmanager
async def indexed_transaction(connection: Connection) -> AsyncIterator[None]:
    """For looking up many rows in a queue, which the planner would scan for each if it last saw few."""
    async with connection.transaction():
        await connection.execute(load_queries("sessions")["prefer_indexes"])
        yield


def speaks_unicode(connection: Connection) -> bool:
    return connection.info.parameter_status("server_encoding") == "UTF8"


async def fetch_all(
    connection: Connection, shape: type[Shape], query: bytes, parameters: Mapping[str, Any] | None = None
) -> list[Shape]:
    """Rows as `shape`, whose constructor takes the query's column names."""
    cursor = await connection.cursor(row_factory=dict_row).execute(query, parameters)
    return [shape(**row) for row in await cursor.fetchall()]


async def fetch_one(
    connection: Connection, shape: type[Shape], query: bytes, parameters: Mapping[str, Any] | None = None
) -> Shape | None:
    return next(iter(await fetch_all(connection, shape, query, parameters)), None)


async def fetch_value(
    connection: Connection, query: bytes, parameters: Mapping[str, Any] | None = None
) -> Any:
    """The first column of the first row, or None without one."""
    row = await (await connection.execute(query, parameters)).fetchone()
    return row[0] if row else None


async def fetch_documents(
    connection: Connection, shape: type[Shape], query: bytes, parameters: Mapping[str, Any] | None = None
) -> list[Shape]:
    """Rows of one text column that holds JSON, such as `rowcast.event_json(e)`, each decoded as `shape`."""
    rows = await (await connection.execute(query, parameters)).fetchall()
    return [msgspec.json.decode(document, type=shape) for (document,) in rows]
