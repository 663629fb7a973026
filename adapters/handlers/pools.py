"""The database connections that handlers are given: a pool for plain handlers, and one for async ones.

They are separate from the worker's own pool, which handlers that hang would otherwise use up.
"""

import asyncio
import sys
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import psycopg
from psycopg.rows import tuple_row
from psycopg.types.json import set_json_dumps, set_json_loads
from psycopg_pool import AsyncConnectionPool, ConnectionPool

from rowcast.adapters.postgres.database import (
    Connection,
    configure_connection,
    live_connection,
    pool_options,
)
from rowcast.core import exact_json

_POOL_OPTIONS: dict[str, Any] = {
    "min_size": 1,
    # Each function's `concurrency` already limits its connections. A limit on the pool would let one
    # function that hangs keep all the others waiting.
    "max_size": sys.maxsize,
    # The pool closes one spare connection in each period of this many seconds.
    "max_idle": 2,
}
# A handler may be blocking the loop that the async pool has to be closed on.
_CLOSING_SECONDS = 1


class HandlerPools:
    """The two pools for one database. Each opens on first use, and opens again if used after `close`."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pool: ConnectionPool[psycopg.Connection[Any]] | None = None
        self._async_pool: tuple[AsyncConnectionPool[Any], asyncio.AbstractEventLoop] | None = None

    @contextmanager
    def connection(self, url: str) -> Iterator[psycopg.Connection[Any]]:
        with self._lock:
            if self._pool is None:
                self._pool = ConnectionPool(
                    url, configure=_configure, open=True, **pool_options(url), **_POOL_OPTIONS
                )
            pool = self._pool
        connection = _take_live_connection(pool)
        try:
            yield connection
        finally:
            # The handler may have changed it, and the next one expects the default.
            connection.row_factory = tuple_row
            pool.putconn(connection)

    @asynccontextmanager
    async def async_connection(self, url: str) -> AsyncIterator[Connection]:
        """The pool belongs to the loop that first calls this, which is the one that async handlers share."""
        with self._lock:
            if self._async_pool is None:
                new = AsyncConnectionPool(
                    url, configure=configure_connection, open=False, **pool_options(url), **_POOL_OPTIONS
                )
                self._async_pool = new, asyncio.get_running_loop()
            pool, _ = self._async_pool
        await pool.open()
        async with live_connection(pool) as connection:
            try:
                yield connection
            finally:
                connection.row_factory = tuple_row

    def close(self) -> None:
        """Waits for the async handlers' loop, so don't call it on that loop."""
        with self._lock:
            pool, async_pool, self._pool, self._async_pool = self._pool, self._async_pool, None, None
        if pool:
            pool.close()
        if async_pool:
            database, loop = async_pool
            with suppress(TimeoutError):
                asyncio.run_coroutine_threadsafe(database.close(), loop).result(_CLOSING_SECONDS)


def _configure(connection: psycopg.Connection[Any]) -> None:
    set_json_loads(exact_json.decode, connection)
    set_json_dumps(exact_json.encode, connection)
    # As for async handlers, whatever the database's default is.
    connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED


def _take_live_connection(pool: ConnectionPool[psycopg.Connection[Any]]) -> psycopg.Connection[Any]:
    """Passes over connections that died while idle. The pool's own `check` would sleep after each of them."""
    for _ in range(pool.get_stats()["pool_size"]):
        connection = pool.getconn()
        try:
            pool.check_connection(connection)
        except psycopg.OperationalError:
            pool.putconn(connection)
        else:
            return connection
    return pool.getconn()
