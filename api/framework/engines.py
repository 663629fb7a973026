"""Gives the writes of a SQLAlchemy engine the actor, context and store of their request or block."""

from typing import Any

from rowcast.adapters.handlers.running_function import running_function
from rowcast.api.framework.attribution import (
    attribute,
    current_attribution,
    is_attributing,
    is_in_block,
    may_write,
)
from rowcast.api.framework.connections import driver_of

_IS_ATTRIBUTED = "rowcast_is_attributed"


def attribute_writes(engine: Any) -> None:
    """Makes an Engine's or AsyncEngine's writes follow `RowcastMiddleware` and `acting_as`."""
    from sqlalchemy import Engine, event

    engine = getattr(engine, "sync_engine", engine)
    if not isinstance(engine, Engine):
        raise TypeError(f"Pass a SQLAlchemy Engine or AsyncEngine, not a {type(engine).__name__}.")
    # A project's tests may run on SQLite.
    if engine.dialect.name == "postgresql" and not event.contains(engine, "begin", _forget):
        event.listen(engine, "begin", _forget)
        event.listen(engine, "before_cursor_execute", _before_statement)


def _forget(connection: Any) -> None:
    connection.info.pop(_IS_ATTRIBUTED, None)


def _before_statement(connection: Any, _cursor: Any, statement: str, *_: Any) -> None:
    # A transaction may outlast its block, and its later writes must then lose the block's actor.
    is_needed = is_in_block() or running_function() or connection.info.get(_IS_ATTRIBUTED)
    if not is_needed or is_attributing() or not may_write(statement):
        return
    driver = driver_of(connection)
    if not driver.commits_each_statement:
        connection.info[_IS_ATTRIBUTED] = True
        attribute(driver.run, current_attribution())
