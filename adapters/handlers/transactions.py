"""Calls a handler inside a transaction, on a sync or an async connection as it needs.

These connections are apart from the worker's pool, which handlers that hang would otherwise use up.
"""

import inspect
import os
import socket
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import Enum
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus
from psycopg.rows import tuple_row
from psycopg.types.json import set_json_dumps, set_json_loads

from rowcast.adapters.handlers.calling import Invoker, is_async
from rowcast.adapters.handlers.failures import Failure, Overdue
from rowcast.adapters.handlers.running_function import Statement
from rowcast.adapters.postgres.database import CONNECTION_OPTIONS, connect
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core import exact_json

_MOST_IDLE = 4
# The worker's own clock should be the one that reports a timeout.
_GRACE_SECONDS = 0.5


class Skipped(Enum):
    """The opening statement found no row, so the handler was not called."""

    SKIPPED = "skipped"


class _Cord:
    """Ends a call's transaction from another thread, whatever the handler is doing, by cutting its socket."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._socket: socket.socket | None = None
        self._is_cut = False

    @contextmanager
    def tied_to(self, connection: psycopg.BaseConnection[Any]) -> Iterator[None]:
        with self._lock:
            if self._is_cut:
                raise Overdue("Its time ran out before it had a connection.")
            # A copy, as the handler may close the original, whose number would then be given to another.
            self._socket = socket.socket(fileno=os.dup(connection.fileno()))
        try:
            yield
        finally:
            with self._lock:
                self._socket.close()

    def cut(self) -> None:
        with self._lock, suppress(OSError):
            self._is_cut = True
            if self._socket:
                self._socket.shutdown(socket.SHUT_RDWR)


class Transactions:
    """For one database. It keeps a few connections between calls."""

    def __init__(self) -> None:
        self._idle: deque[psycopg.Connection[Any]] = deque()
        self._idle_async: deque[psycopg.AsyncConnection[Any]] = deque()

    async def call(
        self, url: str, invoker: Invoker, opening: Statement, handler: Callable[..., Any], *arguments: Any
    ) -> Any:
        """Gives `handler(*arguments, connection)`, and commits only if that returned in time."""
        limit = {"timeout_ms": str(round((invoker.timeout + _GRACE_SECONDS) * 1000))}
        cord = _Cord()
        limits = (load_queries("functions")["limit_transaction"], limit)

        def run() -> Any:
            connection = self._take(url)
            try:
                with cord.tied_to(connection), connection.transaction(), _failing_on_rollback():
                    connection.execute(*limits)
                    if not connection.execute(*opening).rowcount:
                        return Skipped.SKIPPED
                    result = handler(*arguments, connection)
                    _check_may_commit(connection, result)
                return result
            finally:
                _put_back(connection, self._idle)

        async def run_async() -> Any:
            connection = await self._take_async(url)
            try:
                with cord.tied_to(connection):
                    async with connection.transaction():
                        await connection.execute(*limits)
                        if not (await connection.execute(*opening)).rowcount:
                            return Skipped.SKIPPED
                        with _failing_on_rollback():
                            result = await handler(*arguments, connection)
                        _check_may_commit(connection, result)
                return result
            finally:
                _put_back(connection, self._idle_async)

        try:
            return await (invoker.on_loop(run_async) if is_async(handler) else invoker.in_thread(run))
        finally:
            cord.cut()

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


@contextmanager
def _failing_on_rollback() -> Iterator[None]:
    """The transaction's own block would swallow it."""
    try:
        yield
    except psycopg.Rollback:
        raise Failure("It rolled back the transaction that it was given.") from None


def _check_may_commit(connection: psycopg.BaseConnection[Any], result: object) -> None:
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
