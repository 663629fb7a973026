"""Gives writes on Django's connections the actor, context and store of their request, handler or block."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import cache, partial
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
from rowcast.api.framework.connections import commits_each_statement

# The connection whose open transaction a handler was given, which is attributed already.
handlers_connection: ContextVar[object] = ContextVar("rowcast_handlers_connection", default=None)


def watch_connection(connection: Any, **_: Any) -> None:
    if connection.vendor == "postgresql" and _attribute_writes not in connection.execute_wrappers:
        # It goes first, because Django's `execute_wrapper` removes the last one when its block ends.
        connection.execute_wrappers.insert(0, _attribute_writes)
        connection.make_cursor = partial(_make_cursor, connection.make_cursor)
        connection.make_debug_cursor = partial(_make_cursor, connection.make_debug_cursor)


def clear_open_transactions() -> None:
    """Ends a block's settings for the writes that go round Django, on psycopg's own connection."""
    for connection in connections.all(initialized_only=True):
        if connection.vendor == "postgresql" and _is_usable(connection) and _has_settings(connection):
            _set(connection, Attribution())


def _make_cursor(make: Callable[[Any], Any], raw: Any) -> Any:
    cursor = make(raw)
    cursor.__class__ = _with_hooks(cursor.__class__)
    return cursor


@cache
def _with_hooks(base: Any) -> type:
    """Covers the two ways to write that `execute_wrappers` misses. A backend may have its own `base`."""

    class AttributingCursor(base):  # type: ignore[misc]
        def callproc(self, *arguments: Any, **options: Any) -> Any:
            with _attributed(self.db) if _is_needed(self.db) else nullcontext():
                return super().callproc(*arguments, **options)

        @contextmanager
        def copy(self, *arguments: Any, **options: Any) -> Iterator[Any]:
            start = getattr(super(), "copy", self.cursor.copy)
            attributed = _attributed(self.db) if _is_needed(self.db) else nullcontext()
            with attributed, start(*arguments, **options) as copy:
                yield copy

    return AttributingCursor


def _attribute_writes(execute: Callable[..., Any], sql: Any, params: Any, many: bool, context: Any) -> Any:
    connection = context["connection"]
    if _is_needed(connection) and may_write(_as_text(sql, connection)):
        is_alone = commits_each_statement(connection.connection)
        try:
            with _attributed(connection):
                return execute(sql, params, many, context)
        except Exception as error:
            # A procedure that commits can't run in a transaction. What it did so far has been rolled back.
            refusals = (psycopg.errors.InvalidTransactionTermination, psycopg.errors.ActiveSqlTransaction)
            if not (is_alone and isinstance(error.__cause__, refusals)):
                raise
    return execute(sql, params, many, context)


def _is_needed(connection: Any) -> bool:
    if is_attributing() or not _is_usable(connection):
        return False
    is_handlers_work = running_function() and handlers_connection.get() is not connection
    return _has_settings(connection) or is_in_block() or bool(is_handlers_work)


@contextmanager
def _attributed(connection: Any) -> Iterator[None]:
    """Outside a transaction it opens one with a bare BEGIN, which keeps the statement's isolation level."""
    attribution, raw = current_attribution(), connection.connection
    if not commits_each_statement(raw):
        connection.rowcast_is_attributed = True
        _set(connection, attribution)
        yield
        return
    try:
        _set(connection, attribution, opening=b"begin;\n")
        yield
    except BaseException:
        with suppress(psycopg.Error):
            raw.rollback()
        raise
    with connection.wrap_database_errors:
        raw.commit()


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
