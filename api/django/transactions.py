"""Calls a DjangoApp's handlers inside `transaction.atomic()`."""

import asyncio
import inspect
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from asgiref.sync import async_to_sync
from django.db import connections, reset_queries, transaction
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus

from rowcast.adapters.handlers.calling import Invoker, is_async
from rowcast.adapters.handlers.failures import Failure
from rowcast.adapters.handlers.running_function import Statement
from rowcast.adapters.handlers.transactions import (
    Canceller,
    Skipped,
    Transactions,
    refuse_unfinished_work,
    timeouts_for,
)
from rowcast.api.django.attribution import handlers_connection
from rowcast.api.django.queries import query


class AtomicTransactions(Transactions):
    """The opening statement runs on Django's connection, so a checkpoint commits with the ORM's writes."""

    covers_every_call = True

    def __init__(self, using: str) -> None:
        super().__init__()
        self._using = using

    async def call(
        self, url: str, invoker: Invoker, opening: Statement, handler: Callable[..., Any], *arguments: Any
    ) -> Any:
        canceller = Canceller()

        def run() -> Any:
            connection = connections[self._using]
            connection.ensure_connection()
            _check_same_database(connection, url)
            # Under DEBUG, Django keeps the latest queries until a request starts.
            reset_queries()
            with (
                canceller.watching(connection.connection),
                transaction.atomic(self._using),
                ExitStack() as stack,
            ):
                # This ends before the commit, as `on_commit` callbacks write in transactions of their own.
                stack.callback(handlers_connection.reset, handlers_connection.set(connection))
                if not self._open(connection, timeouts_for(invoker), opening):
                    return Skipped.SKIPPED
                given = (*arguments, connection) if _takes(handler, len(arguments) + 1) else arguments
                result = _call(handler, given, invoker.timeout)
                _check_result(connection, result)
                return result

        try:
            return await invoker.in_thread(run)
        finally:
            # This does nothing if the call has ended.
            canceller.cancel()

    def _open(self, connection: Any, *statements: Statement) -> bool:
        """Says whether the last statement found a row."""
        if "isolation_level" not in connection.settings_dict["OPTIONS"]:
            query(self._using, "read_committed")
        with connection.cursor() as cursor:
            for text, values in statements:
                cursor.execute(text.decode(), values)
            has_row = bool(cursor.rowcount)
        query(self._using, "mark_as_given")
        return has_row


def _takes(handler: Callable[..., Any], count: int) -> bool:
    """Whether the handler needs this many arguments. A last one with a default is left to that."""
    try:
        inspect.signature(handler).bind(*range(count - 1))
    except TypeError:
        return True
    return False


def _call(handler: Callable[..., Any], arguments: tuple[Any, ...], timeout: float) -> Any:
    if not is_async(handler):
        return handler(*arguments)

    async def run() -> Any:
        async with asyncio.timeout(timeout):
            return await handler(*arguments)

    # The ORM's async methods then run on this thread, and so in its transaction.
    return async_to_sync(run)()


def _check_same_database(connection: Any, url: str) -> None:
    wanted = conninfo_to_dict(url).get("dbname")
    if wanted and connection.settings_dict["NAME"] and wanted != connection.settings_dict["NAME"]:
        raise Failure(
            f"The worker and Django's {connection.alias!r} are on different databases. "
            "Start it with `manage.py rowcast worker`."
        )


def _check_result(connection: Any, result: object) -> None:
    """Django rolls a marked or failed transaction back in silence, which would pass for a success."""
    refuse_unfinished_work(result)
    raw = connection.connection
    if connection.needs_rollback or not raw or raw.info.transaction_status != TransactionStatus.INTRANS:
        raise Failure(
            "It returned with its transaction failed or ended. "
            "Put a statement that may fail inside `with transaction.atomic():`."
        )
