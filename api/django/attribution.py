"""Gives the writes of a request, a handler or a block their actor, context and store.

The settings are made before each write and last only for its transaction, which is what makes them safe
behind a transaction pooler. Setting them once would not do: a savepoint's rollback undoes them, and a login
changes the user midway.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import psycopg
from django.db import connections
from psycopg.pq import TransactionStatus
from psycopg.rows import tuple_row

from rowcast.adapters.handlers.running_function import running_function
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core import exact_json
from rowcast.core.errors import InvalidInput

MAX_CONTEXT_BYTES = 2048

# Statements that change no rows. Several of them can't run in a transaction.
_NEVER_WRITES = re.compile(
    r"\s*(savepoint|release|rollback|begin|start|commit|end|create|alter|drop|reindex|vacuum|analyze)\b", re.I
)
_WRITING_WORD = re.compile(r"\b(insert|(?<!for )update|delete|merge|truncate|call|do|execute)\b", re.I)
_BEFORE_BRACKET = re.compile(r'(?<![\w$])([\w$]++)"?\s*\(')
# A SELECT writes only through a function. These are the words that the ORM commonly puts before a bracket.
_HARMLESS = re.compile(
    "all|and|any|array|array_agg|as|avg|between|by|case|cast|coalesce|concat|count|date_trunc|distinct|else|"
    "except|exists|extract|filter|from|greatest|having|in|intersect|join|least|length|like|lower|max|min|not|"
    "now|nullif|on|or|over|replace|row_number|select|statement_timestamp|sum|then|union|upper|using|values|"
    "varchar|when|where",
    re.I,
)


@dataclass(frozen=True)
class Attribution:
    """An empty text leaves the default."""

    actor: str = ""
    name: str = ""
    context: str = ""
    store: str = ""


# It holds a function, so that a request's user is loaded only if the request writes.
_source: ContextVar[Callable[[], Attribution] | None] = ContextVar("rowcast_attribution", default=None)
# The connection whose open transaction a handler was given, which is attributed already.
handlers_connection: ContextVar[object] = ContextVar("rowcast_handlers_connection", default=None)
_is_attributing: ContextVar[bool] = ContextVar("rowcast_is_attributing", default=False)


def attribution_of(
    actor: str | None, name: str | None, context: Mapping[str, Any] | None, store: object
) -> Attribution:
    document = "" if context is None else exact_json.encode(dict(context)).decode()
    if len(document.encode()) > MAX_CONTEXT_BYTES:
        raise InvalidInput(f"A context is at most {MAX_CONTEXT_BYTES} bytes long.", field="context")
    texts = (actor or "", name or "" if actor else "", document, "" if store is None else str(store))
    return Attribution(*(text.replace("\0", "") for text in texts))


@contextmanager
def acting_as(
    actor: str | None,
    name: str | None = None,
    *,
    context: Mapping[str, Any] | None = None,
    store: object = None,
) -> Iterator[None]:
    """Gives the block's writes this actor, context and store, with or without a transaction."""
    attribution = attribution_of(actor, name, context, store)
    with attributing(lambda: attribution):
        yield


@contextmanager
def attributing(source: Callable[[], Attribution]) -> Iterator[None]:
    token = _source.set(source)
    try:
        yield
    finally:
        _source.reset(token)
        _clear_open_transactions()


def watch_connection(connection: Any, **_: Any) -> None:
    if connection.vendor == "postgresql" and _attribute_writes not in connection.execute_wrappers:
        # It goes first, because Django's `execute_wrapper` removes the last one when its block ends.
        connection.execute_wrappers.insert(0, _attribute_writes)


def may_write(sql: str) -> bool:
    """Errs towards yes, which costs only time."""
    if _NEVER_WRITES.match(sql):
        return False
    if _WRITING_WORD.search(sql):
        return True
    return not all(map(_HARMLESS.fullmatch, _BEFORE_BRACKET.findall(sql)))


def _attribute_writes(execute: Callable[..., Any], sql: Any, params: Any, many: bool, context: Any) -> Any:
    connection, source = context["connection"], _source.get()
    run = partial(execute, sql, params, many, context)
    is_needed = source or (running_function() and handlers_connection.get() is not connection)
    if not is_needed or _is_attributing.get() or not _is_usable(connection):
        return run()
    if not may_write(_as_text(sql, connection)):
        return run()

    # Finding the user runs queries, and may even write to the session.
    token = _is_attributing.set(True)
    try:
        attribution = source() if source else None
    finally:
        _is_attributing.reset(token)
    if not connection.autocommit or connection.connection.info.transaction_status != TransactionStatus.IDLE:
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


def _in_own_transaction(connection: Any, attribution: Attribution | None, run: Callable[[], Any]) -> Any:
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


def _set(connection: Any, attribution: Attribution | None, opening: bytes = b"") -> None:
    """Goes round Django's cursor, so that its log of queries and `assertNumQueries` see no difference."""
    values = attribution or Attribution()
    if function := running_function():
        values = values if values.actor else replace(values, actor=function.actor, name=function.name)
        values = replace(values, store=values.store or function.store_id)
    with (
        connection.wrap_database_errors,
        psycopg.ClientCursor(connection.connection, row_factory=tuple_row) as cursor,
    ):
        cursor.execute(opening + load_queries("django")["attribute"], vars(values))
        connection.rowcast_is_attributed = not opening
        if function:
            function.attributed(cursor.execute(*function.attribution(keeps_actor=True)).fetchone())


def _clear_open_transactions() -> None:
    """A transaction may outlast the block, as a TestCase's outlasts a request."""
    for connection in connections.all(initialized_only=True):
        was_attributed = vars(connection).pop("rowcast_is_attributed", False)
        raw = connection.connection
        if was_attributed and raw and raw.info.transaction_status == TransactionStatus.INTRANS:
            _set(connection, None)


def _is_usable(connection: Any) -> bool:
    """Otherwise the statement is left to fail with Django's own error."""
    usable = (TransactionStatus.IDLE, TransactionStatus.INTRANS)
    raw = connection.connection
    return bool(raw) and not connection.needs_rollback and raw.info.transaction_status in usable


def _as_text(sql: Any, connection: Any) -> str:
    if isinstance(sql, psycopg.sql.Composable):
        return sql.as_string(connection.connection)
    return sql.decode(errors="replace") if isinstance(sql, bytes) else str(sql)
