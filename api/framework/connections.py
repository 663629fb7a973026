"""Runs statements in the transaction of a caller's connection: psycopg's, Django's or SQLAlchemy's.

Django and SQLAlchemy are looked up among the loaded modules, so that Rowcast depends on neither.
"""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

import psycopg
from psycopg.pq import TransactionStatus
from psycopg.rows import tuple_row

from rowcast.adapters.handlers.running_function import Statement

Row = tuple[Any, ...] | None


class DjangoConnection(Protocol):
    def ensure_connection(self) -> None: ...


class SqlAlchemyConnection(Protocol):
    """A Connection or a Session."""

    def commit(self) -> None: ...
    def begin_nested(self) -> Any: ...


class AsyncSqlAlchemyConnection(Protocol):
    """An AsyncConnection or an AsyncSession."""

    async def commit(self) -> None: ...
    def begin_nested(self) -> Any: ...


@dataclass(frozen=True)
class Driver:
    """What the helpers need of a sync connection."""

    commits_each_statement: bool
    # Runs a statement, and gives its first row.
    run: Callable[[Statement], Row]
    transaction: Callable[[], AbstractContextManager[object]]
    # How a user opens a transaction on it, for error messages.
    advice: str


PSYCOPG_ADVICE = "Call it inside `with connection.transaction():`."


def commits_each_statement(connection: psycopg.BaseConnection[Any]) -> bool:
    return connection.autocommit and connection.info.transaction_status == TransactionStatus.IDLE


def async_sqlalchemy(connection: Any) -> Any:
    """The AsyncSession or AsyncConnection that `connection` is or stands for, or else None."""
    if _is_a(connection, "sqlalchemy.ext.asyncio", "async_scoped_session"):
        return connection()
    is_async = _is_a(connection, "sqlalchemy.ext.asyncio", "AsyncSession", "AsyncConnection")
    return connection if is_async else None


def driver_of(connection: Any) -> Driver:
    if isinstance(connection, psycopg.Connection):
        return _psycopg(connection)
    if _is_a(connection, "sqlalchemy.orm", "Session", "scoped_session"):
        return _sqlalchemy(connection.connection())
    if _is_a(connection, "sqlalchemy.engine", "Connection"):
        return _sqlalchemy(connection)
    # `django.db.connection` is a proxy, so its class says nothing.
    if "django.db" in sys.modules and getattr(connection, "vendor", None) == "postgresql":
        return _django(connection)
    raise TypeError(
        "Pass a psycopg 3 connection, a Django connection to Postgres, or a SQLAlchemy connection or "
        f"session, not a {type(connection).__name__}."
    )


def _is_a(value: object, module: str, *classes: str) -> bool:
    return any(isinstance(value, getattr(sys.modules.get(module), name, ())) for name in classes)


def _psycopg(connection: psycopg.Connection[Any]) -> Driver:
    def run(statement: Statement) -> Row:
        # The cursor is made here, as the connection's own may take other parameters or give other rows.
        return psycopg.Cursor(connection, row_factory=tuple_row).execute(*statement).fetchone()

    return Driver(commits_each_statement(connection), run, connection.transaction, PSYCOPG_ADVICE)


def _django(connection: Any) -> Driver:
    def run(statement: Statement) -> Row:
        with connection.cursor() as cursor:
            cursor.execute(statement[0].decode(), statement[1])
            row: Row = cursor.fetchone()
            return row

    return Driver(
        connection.get_autocommit(),
        run,
        lambda: sys.modules["django.db.transaction"].atomic(using=connection.alias),
        "Call it inside `with transaction.atomic():`.",
    )


def _sqlalchemy(connection: Any) -> Driver:
    def run(statement: Statement) -> Row:
        # The brackets keep a parameter's name apart from a cast that follows it.
        text = re.sub(r"%\((\w+)\)s", r"(:\1)", statement[0].decode())
        return tuple(connection.execute(sys.modules["sqlalchemy"].text(text), statement[1]).one())

    @contextmanager
    def transaction() -> Iterator[None]:
        connection.exec_driver_sql("begin")
        try:
            yield
        finally:
            # Postgres answers the COMMIT of a failed transaction with a rollback.
            connection.exec_driver_sql("commit")

    is_autocommit = bool(getattr(connection.connection.dbapi_connection, "autocommit", False))
    return Driver(is_autocommit, run, transaction, "Use a connection that is not in AUTOCOMMIT.")
