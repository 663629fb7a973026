"""The connection pool, and the few ways in which a named query is run."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any, TypeVar

import msgspec
import psycopg
from psycopg.rows import TupleRow, dict_row
from psycopg.types.json import set_json_dumps, set_json_loads
from psycopg_pool import AsyncConnectionPool, PoolTimeout

from rowcast.adapters.postgres.connection_options import connection_options, longest_connect_seconds
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core import exact_json
from rowcast.core.settings import Settings

Connection = psycopg.AsyncConnection[TupleRow]
Shape = TypeVar("Shape")

# How long a caller waits for a pooled connection, unless connecting itself may take longer.
POOL_WAIT_SECONDS = 10


class _OwnConnection(Connection):
    """For Rowcast's own queries, which a `transaction_timeout` meant for the application must not end."""

    # True behind a pooler, where the session can't be changed and each transaction lifts the limit itself.
    has_transaction_timeout = False

    def transaction(  # type: ignore[override]
        self, savepoint_name: str | None = None, force_rollback: bool = False
    ) -> AbstractAsyncContextManager[psycopg.AsyncTransaction]:
        transaction = super().transaction(savepoint_name, force_rollback)
        return self._without_timeout(transaction) if self.has_transaction_timeout else transaction

    @asynccontextmanager
    async def _without_timeout(
        self, transaction: AbstractAsyncContextManager[psycopg.AsyncTransaction]
    ) -> AsyncIterator[psycopg.AsyncTransaction]:
        async with transaction as begun:
            await self.execute(load_queries("sessions")["lift_transaction_timeout"])
            yield begun


class Database(AsyncConnectionPool[Connection]):
    # Those that it was opened from. They hold the keys to its stored secrets.
    settings: Settings

    async def putconn(self, conn: Connection) -> None:
        # After a failover, a host name may lead to the old primary, now a standby, until DNS catches up.
        # A connection made in that time would otherwise stay in the pool, and fail every write.
        if not conn.closed and conn.info.parameter_status("in_hot_standby") == "on":
            await conn.close()
        await super().putconn(conn)


async def configure_connection(connection: Connection) -> None:
    set_json_loads(exact_json.decode, connection)
    set_json_dumps(exact_json.encode, connection)
    # A query that follows a lock must see what the lock's last holder wrote.
    await connection.set_isolation_level(psycopg.IsolationLevel.READ_COMMITTED)
    queries = load_queries("sessions")
    await connection.execute(
        queries["undo_application_defaults"], {"backend_pid": connection.info.backend_pid}
    )
    if isinstance(connection, _OwnConnection) and knows_transaction_timeout(connection):
        connection.has_transaction_timeout = await fetch_value(connection, queries["has_transaction_timeout"])


def knows_transaction_timeout(connection: psycopg.BaseConnection[Any]) -> bool:
    return connection.info.server_version >= 170000


async def connect(url: str) -> Connection:
    """One connection outside the pool, for LISTEN and session locks."""
    connection = await _OwnConnection.connect(url, **connection_options(url))
    await configure_connection(connection)
    return connection


def pool_options(url: str) -> dict[str, Any]:
    """How a pool connects to `url`, and how long it waits."""
    return {
        "kwargs": connection_options(url),
        "timeout": max(POOL_WAIT_SECONDS, longest_connect_seconds(url)),
        # Giving up early lets the next request start afresh; the pool's own backoff would grow for minutes.
        "reconnect_timeout": 3,
    }


@asynccontextmanager
async def open_database(settings: Settings) -> AsyncIterator[Database]:
    """A pool of autocommit connections. Use `connection.transaction()` where statements belong together."""
    pool = Database(
        settings.database_url,
        connection_class=_OwnConnection,
        configure=configure_connection,
        min_size=1,
        max_size=settings.pool_size,
        open=False,
        **pool_options(settings.database_url),
    )
    pool.settings = settings
    async with pool:
        yield pool


@asynccontextmanager
async def live_connection(database: AsyncConnectionPool[Connection]) -> AsyncIterator[Connection]:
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
            # anyio cancels a task again at every await. Without the shield, the connection would leak.
            await asyncio.shield(database.putconn(connection))


async def _take_connection(database: AsyncConnectionPool[Connection], deadline: float) -> Connection:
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
    """A transaction that prefers indexes. The planner would scan a queue table that it last saw small."""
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
