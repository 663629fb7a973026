"""Gives writes on Django's connections the actor, context and store of their request, handler or block."""

from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from typing import Any

import psycopg
from django.db import connections
from psycopg.pq import TransactionStatus
from psycopg.rows import tuple_row

from rowcast.adapters.handlers.running_function import Statement, running_function
from rowcast.api.framework.attribution import (
    Attribution,
    attribute,
    current_attribution,
    is_attributing,
    is_in_block,
    may_write,
)

# The connection whose open transaction a handler was given, which is attributed already.
handlers_connection: ContextVar[object] = ContextVar("rowcast_handlers_connection", default=None)


def watch_connection(connection: Any, **_: Any) -> None:
    if connection.vendor == "postgresql" and _attribute_writes not in connection.execute_wrappers:
        # It goes first, because Django's `execute_wrapper` removes the last one when its block ends.
        connection.execute_wrappers.insert(0, _attribute_writes)


def clear_open_transactions() -> None:
    """Ends a block's settings for the writes that Django has no hook for, such as `cursor.copy()`."""
    for connection in connections.all(initialized_only=True):
        if connection.vendor == "postgresql" and _is_usable(connection) and _has_settings(connection):
            _set(connection, Attribution())


def _attribute_writes(execute: Callable[..., Any], sql: Any, params: Any, many: bool, context: Any) -> Any:
    connection = context["connection"]
    run = partial(execute, sql, params, many, context)
    if is_attributing() or not _is_usable(connection):
        return run()
    is_needed = _has_settings(connection) or is_in_block()
    is_needed = is_needed or bool(running_function() and handlers_connection.get() is not connection)
    if not is_needed or not may_write(_as_text(sql, connection)):
        return run()

    attribution = current_attribution()
    if not connection.autocommit or connection.connection.info.transaction_status != TransactionStatus.IDLE:
        connection.rowcast_is_attributed = True
        _set(connection, attribution)
        return run()
    try:
        return _in_own_transaction(connection, attribution, run)
    except Exception as error:
        # A procedure that commits can't run in a transaction. What it did so far has been rolled back.
        refusals = (psycopg.errors.InvalidTransactionTermination, psycopg.errors.ActiveSqlTransaction)
        if not isinstance(error.__cause__, refusals):
            raise
    return run()


def _in_own_transaction(connection: Any, attribution: Attribution, run: Callable[[], Any]) -> Any:
    """Uses a bare BEGIN, so that the statement has the isolation level that it would have had alone."""
    raw = connection.connection
    try:
        _set(connection, attribution, opening=b"begin;\n")
        result = run()
    except BaseException:
        with suppress(psycopg.Error):
            raw.rollback()
        raise
    with connection.wrap_database_errors:
        raw.commit()
    return result


def _set(connection: Any, attribution: Attribution, opening: bytes = b"") -> None:
    """Goes round Django's cursor, so that its log of queries and `assertNumQueries` see no difference."""

    def run(statement: Statement) -> tuple[Any, ...] | None:
        nonlocal opening
        text, opening = opening + statement[0], b""
        cursor.execute(text, statement[1])
        return cursor.fetchone() if cursor.description else None

    with (
        connection.wrap_database_errors,
        psycopg.ClientCursor(connection.connection, row_factory=tuple_row) as cursor,
    ):
        attribute(run, attribution)


def _has_settings(connection: Any) -> bool:
    """Whether the open transaction was ever attributed. Its later writes must then be, block or no block.

    A block's end can't always undo its settings: async code can't reach the connection, and a savepoint's
    rollback brings earlier ones back.
    """
    if not getattr(connection, "rowcast_is_attributed", False):
        return False
    is_open: bool = connection.connection.info.transaction_status != TransactionStatus.IDLE
    connection.rowcast_is_attributed = is_open
    return is_open


def _is_usable(connection: Any) -> bool:
    """Otherwise the statement is left to fail with Django's own error."""
    usable = (TransactionStatus.IDLE, TransactionStatus.INTRANS)
    raw = connection.connection
    return bool(raw) and not connection.needs_rollback and raw.info.transaction_status in usable


def _as_text(sql: Any, connection: Any) -> str:
    if isinstance(sql, psycopg.sql.Composable):
        return sql.as_string(connection.connection)
    return sql.decode(errors="replace") if isinstance(sql, bytes) else str(sql)
