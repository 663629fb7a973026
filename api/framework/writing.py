"""Helpers that work inside the caller's own transaction. On an async connection, await them."""

from collections.abc import Awaitable
from contextlib import nullcontext
from typing import Any, overload

import psycopg
from psycopg.rows import tuple_row

from rowcast.adapters.handlers.running_function import Statement, running_function
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.framework.connections import (
    PSYCOPG_ADVICE,
    AsyncSqlAlchemyConnection,
    DjangoConnection,
    SqlAlchemyConnection,
    async_sqlalchemy,
    commits_each_statement,
    driver_of,
)
from rowcast.core import exact_json
from rowcast.core.errors import InvalidInput
from rowcast.core.events.topics import check_type

Sync = psycopg.Connection[Any] | DjangoConnection | SqlAlchemyConnection
Async = psycopg.AsyncConnection[Any] | AsyncSqlAlchemyConnection

_QUERIES = load_queries("writing")


@overload
def set_actor(connection: Sync, actor: str | None = None, name: str | None = None) -> None: ...
@overload
def set_actor(connection: Async, actor: str | None = None, name: str | None = None) -> Awaitable[None]: ...
def set_actor(
    connection: Sync | Async, actor: str | None = None, name: str | None = None
) -> Awaitable[None] | None:
    """Names who is writing, such as "user:42", until the transaction ends.

    Inside a function, leaving `actor` out names that function. Elsewhere it restores the default actor.
    """
    if actor is None and running_function():
        return _execute(connection, None, keeps_actor=False, helper="set_actor")
    return _execute(connection, (_QUERIES["set_actor"], {"actor": actor, "name": name}), helper="set_actor")


@overload
def set_context(connection: Sync, context: object) -> None: ...
@overload
def set_context(connection: Async, context: object) -> Awaitable[None]: ...
def set_context(connection: Sync | Async, context: object) -> Awaitable[None] | None:
    """Gives this transaction's events an object of at most 2 KB, such as a request id. None removes it."""
    document = None if context is None else _json_object(context, "context")
    return _execute(connection, (_QUERIES["set_context"], {"context": document}), helper="set_context")


@overload
def set_store(connection: Sync, store: str | None) -> None: ...
@overload
def set_store(connection: Async, store: str | None) -> Awaitable[None]: ...
def set_store(connection: Sync | Async, store: str | None) -> Awaitable[None] | None:
    """Names the store of this transaction's events."""
    return _execute(connection, (_QUERIES["set_store"], {"store": store}), helper="set_store")


@overload
def emit(
    connection: Sync, type: str, data: object = None, *, resource_id: object = None, store: str | None = None
) -> None: ...
@overload
def emit(
    connection: Async, type: str, data: object = None, *, resource_id: object = None, store: str | None = None
) -> Awaitable[None]: ...
def emit(
    connection: Sync | Async,
    type: str,
    data: object = None,
    *,
    resource_id: object = None,
    store: str | None = None,
) -> Awaitable[None] | None:
    """Records an event if the transaction commits. `data` is a dict, a Struct or a dataclass."""
    check_type(type)
    key = None if resource_id is None else str(resource_id)
    values = {"type": type, "data": _json_object(data, "data"), "resource_id": key, "store": store}
    return _execute(connection, (_QUERIES["emit"], values))


@overload
def publish(
    connection: Sync,
    topic: str,
    type: str,
    payload: object = None,
    *,
    deduplication_key: str | None = None,
    resource_id: object = None,
    store: str | None = None,
) -> None: ...
@overload
def publish(
    connection: Async,
    topic: str,
    type: str,
    payload: object = None,
    *,
    deduplication_key: str | None = None,
    resource_id: object = None,
    store: str | None = None,
) -> Awaitable[None]: ...
def publish(
    connection: Sync | Async,
    topic: str,
    type: str,
    payload: object = None,
    *,
    deduplication_key: str | None = None,
    resource_id: object = None,
    store: str | None = None,
) -> Awaitable[None] | None:
    """Publishes to a bus topic if the transaction commits."""
    check_type(type)
    values = {
        "topic": topic,
        "type": type,
        "payload": _json_object(payload, "payload"),
        "deduplication_key": deduplication_key,
        "resource_id": None if resource_id is None else str(resource_id),
        "store": store,
    }
    return _execute(connection, (_QUERIES["publish"], values))


def _json_object(value: object, field: str) -> str:
    try:
        document = exact_json.encode({} if value is None else value)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInput(f"{field} can't be written as JSON: {error}", field=field) from None
    if not document.startswith(b"{"):
        raise InvalidInput(f"{field} must be a dict, a Struct or a dataclass.", field=field)
    return document.decode()


def _execute(
    connection: Sync | Async, statement: Statement | None, *, keeps_actor: bool = True, helper: str = ""
) -> Awaitable[None] | None:
    """Inside a function this first attributes the transaction to it, so that the limits on chains apply.

    A `helper` that is named refuses to run outside a transaction.
    """
    function = running_function()

    def require_transaction(is_outside: bool, advice: str) -> None:
        if helper and is_outside:
            raise InvalidInput(f"{helper} lasts for one transaction, and none is open. {advice}")

    async def execute_async(connection: psycopg.AsyncConnection[Any]) -> None:
        async with (
            connection.transaction() if function and commits_each_statement(connection) else nullcontext()
        ):
            # The cursor is made here, as the connection's own may take other parameters or give other rows.
            cursor = psycopg.AsyncCursor(connection, row_factory=tuple_row)
            if function:
                await cursor.execute(*function.attribution(keeps_actor=keeps_actor))
                function.attributed(await cursor.fetchone())
            if statement:
                await cursor.execute(*statement)

    def execute(connection: object) -> None:
        driver = driver_of(connection)
        require_transaction(driver.commits_each_statement, driver.advice)
        with driver.transaction() if function and driver.commits_each_statement else nullcontext():
            if function:
                function.attributed(driver.run(function.attribution(keeps_actor=keeps_actor)))
            if statement:
                driver.run(statement)

    if isinstance(connection, psycopg.AsyncConnection):
        require_transaction(commits_each_statement(connection), PSYCOPG_ADVICE)
        return execute_async(connection)
    if session := async_sqlalchemy(connection):
        running: Awaitable[None] = session.run_sync(execute)
        return running
    execute(connection)
    return None
