"""Calls a handler inside a transaction, on a sync or an async connection as it needs.

These connections are apart from the worker's pool, which handlers that hang would otherwise use up.
"""

import inspect
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus
from psycopg.rows import tuple_row
from psycopg.types.json import set_json_dumps, set_json_loads

from rowcast.adapters.postgres.database import CONNECTION_OPTIONS, connect
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.framework.calling import Caller, is_async
from rowcast.api.framework.failures import Failure, Overdue
from rowcast.api.framework.writing import Statement
from rowcast.core import exact_json

_MOST_IDLE = 4
# The worker's own clock should be the one that reports a timeout.
_GRACE_SECONDS = 0.5


class Skipped(Enum):
    """The opening statement found no row, so the handler was not called."""

    SKIPPED = "skipped"


class Transactions:
    """For one database. It keeps a few connections between calls."""

    def __init__(self) -> None:
        self._idle: deque[psycopg.Connection[Any]] = deque()
        self._idle_async: deque[psycopg.AsyncConnection[Any]] = deque()

    async def call(
        self, url: str, caller: Caller, opening: Statement, handler: Callable[..., Any], *arguments: Any
    ) -> Any:
        """Gives `handler(*arguments, connection)`, and commits only if that returned in time."""
        limit = {"timeout_ms": str(round((caller.timeout + _GRACE_SECONDS) * 1000))}
        limits = (load_queries("functions")["limit_transaction"], limit)

        def run(given_up: threading.Event) -> Any:
            connection = self._take(url)
            try:
                with connection.transaction():
                    connection.execute(*limits)
                    if not connection.execute(*opening).rowcount:
                        return Skipped.SKIPPED
                    result = handler(*arguments, connection)
                    _check_may_commit(connection, given_up, result)
                return result
            finally:
                _put_back(connection, self._idle)

        async def run_async(given_up: threading.Event) -> Any:
            connection = await self._take_async(url)
            try:
                async with connection.transaction():
                    await connection.execute(*limits)
                    if not (await connection.execute(*opening)).rowcount:
                        return Skipped.SKIPPED
                    result = await handler(*arguments, connection)
                    _check_may_commit(connection, given_up, result)
                return result
            finally:
                _put_back(connection, self._idle_async)

        return await (caller.on_loop(run_async) if is_async(handler) else caller.in_thread(run))

    def close(self) -> None:
        for idle in (self._idle, self._idle_async):
            while idle:
                idle.pop().pgconn.finish()

    def _take(self, url: str) -> psycopg.Connection[Any]:
        with suppress(IndexError):
            while connection := self._idle.pop():
                with suppress(psycopg.OperationalError):
                    connection.execute("")
                    return connection
        connection = psycopg.connect(url, **CONNECTION_OPTIONS)
        set_json_loads(exact_json.decode, connection)
        set_json_dumps(exact_json.encode, connection)
        return connection

    async def _take_async(self, url: str) -> psycopg.AsyncConnection[Any]:
        with suppress(IndexError):
            while connection := self._idle_async.pop():
                with suppress(psycopg.OperationalError):
                    await connection.execute("")
                    return connection
        return await connect(url)


def _check_may_commit(
    connection: psycopg.BaseConnection[Any], given_up: threading.Event, result: object
) -> None:
    if given_up.is_set():
        raise Overdue("It has been counted as failed already.")
    if inspect.iscoroutine(result) or inspect.isgenerator(result):
        raise Failure(
            "It returned work that nobody has run. Is an await, or the async of a wrapper, missing?"
        )
    # Committing a failed transaction rolls it back without a word.
    if connection.info.transaction_status != TransactionStatus.INTRANS:
        raise Failure(
            "It returned with its transaction failed or ended. "
            "Put a statement that may fail inside `with connection.transaction():`."
        )


def _put_back(connection: Any, idle: deque[Any]) -> None:
    if connection.info.transaction_status == TransactionStatus.IDLE and len(idle) < _MOST_IDLE:
        connection.row_factory = tuple_row
        idle.append(connection)
    else:
        connection.pgconn.finish()
