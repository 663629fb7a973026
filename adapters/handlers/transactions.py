"""Calls a handler inside a transaction, on a sync or an async connection as it needs."""

import inspect
import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import Enum
from typing import Any, Protocol, runtime_checkable

import psycopg
from psycopg.pq import TransactionStatus

from rowcast.adapters.handlers.calling import Invoker, is_async
from rowcast.adapters.handlers.failures import Failure, Overdue
from rowcast.adapters.handlers.pools import HandlerPools
from rowcast.adapters.handlers.running_function import Statement
from rowcast.adapters.postgres.queries import load_queries

# Postgres's timeouts are this much longer than the handler's, so that the failure is reported as `timeout`.
_GRACE_SECONDS = 0.5


class Skipped(Enum):
    """The opening statement found no row, so the handler was not called."""

    SKIPPED = "skipped"


class Canceller:
    """Rolls back a call's transaction from another thread, whatever the handler is doing.

    It shuts down the connection's socket, because a thread can't be stopped, and a cancel request would end
    only the statement that is running.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._socket: socket.socket | None = None
        self._is_cancelled = False

    @contextmanager
    def watching(self, connection: psycopg.BaseConnection[Any]) -> Iterator[None]:
        with self._lock:
            if self._is_cancelled:
                raise Overdue("Its time ran out before it had a connection.")
            # The descriptor is duplicated, because the handler may close the original, and the system could
            # then give its number to an unrelated socket.
            self._socket = socket.socket(fileno=os.dup(connection.fileno()))
        try:
            yield
        finally:
            with self._lock:
                self._socket.close()

    def cancel(self) -> None:
        with self._lock, suppress(OSError):
            self._is_cancelled = True
            if self._socket:
                self._socket.shutdown(socket.SHUT_RDWR)


class Transactions:
    """Calls handlers in transactions on one database, and owns the pools for that."""

    # Whether a function gets a transaction even if it has no parameter for the connection.
    covers_every_call = False

    def __init__(self) -> None:
        self._pools = HandlerPools()

    async def call(
        self, url: str, invoker: Invoker, opening: Statement, handler: Callable[..., Any], *arguments: Any
    ) -> Any:
        """Runs `opening`, then gives `handler(*arguments, connection)`. Commits only if that ends in time."""
        set_timeouts = timeouts_for(invoker)
        canceller = Canceller()

        def run() -> Any:
            with (
                self._pools.connection(url) as connection,
                canceller.watching(connection),
                connection.transaction(),
                _failing_on_rollback(),
            ):
                connection.execute(*set_timeouts)
                if not connection.execute(*opening).rowcount:
                    return Skipped.SKIPPED
                return _checked(connection, handler(*arguments, connection))

        async def run_async() -> Any:
            async with self._pools.async_connection(url) as connection:
                with canceller.watching(connection):
                    async with connection.transaction():
                        await connection.execute(*set_timeouts)
                        if not (await connection.execute(*opening)).rowcount:
                            return Skipped.SKIPPED
                        with _failing_on_rollback():
                            return _checked(connection, await handler(*arguments, connection))

        try:
            return await (invoker.on_loop(run_async) if is_async(handler) else invoker.in_thread(run))
        finally:
            # This does nothing if the call has ended.
            canceller.cancel()

    def close(self) -> None:
        self._pools.close()


@runtime_checkable
class BringsTransactions(Protocol):
    """An App whose handlers run in a framework's transactions, and not on Rowcast's connections."""

    def transactions(self) -> Transactions: ...


def timeouts_for(invoker: Invoker) -> Statement:
    timeout = {"timeout_ms": str(round((invoker.timeout + _GRACE_SECONDS) * 1000))}
    return load_queries("functions")["limit_transaction"], timeout


def refuse_unfinished_work(result: object) -> None:
    if inspect.iscoroutine(result) or inspect.isgenerator(result):
        raise Failure(
            "It returned work that nobody has run. Is an await, or the async of a wrapper, missing?"
        )


@contextmanager
def _failing_on_rollback() -> Iterator[None]:
    """Turns psycopg.Rollback into a failure. `connection.transaction()` would swallow it as a success."""
    try:
        yield
    except psycopg.Rollback:
        raise Failure("It rolled back the transaction that it was given.") from None


def _checked(connection: psycopg.BaseConnection[Any], result: object) -> object:
    """Gives the handler's result, or raises if its transaction must not be committed."""
    refuse_unfinished_work(result)
    # Postgres answers the COMMIT of a failed transaction with a rollback, and no error.
    if connection.info.transaction_status != TransactionStatus.INTRANS:
        raise Failure(
            "It returned with its transaction failed or ended. "
            "Put a statement that may fail inside `with connection.transaction():`."
        )
    return result
