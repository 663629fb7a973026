"""Listing and forgetting Python functions and projections, and rebuilding a projection."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from rowcast.adapters.handlers.projections import ProjectionRunner
from rowcast.adapters.postgres.database import Connection, fetch_all, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context, operation
from rowcast.core.errors import Conflict, NotFound, Unavailable
from rowcast.core.events.ids import BEFORE_ALL_IDS

FUNCTIONS, PROJECTIONS = load_queries("functions"), load_queries("projections")
POLL_SECONDS = 0.1


@dataclass(frozen=True)
class FunctionState:
    id: str
    name: str
    store_id: str | None
    delivered_count: int
    dead_letter_count: int
    pending_count: int


@dataclass(frozen=True)
class ProjectionState:
    name: str
    store_id: str | None
    checkpoint: str
    can_reset: bool
    needs_reset: bool
    stopped_reason: str | None
    failure: str | None


@dataclass(frozen=True)
class Handlers:
    functions: list[FunctionState]
    # Each with the number of logged events that it has yet to pass.
    projections: list[tuple[ProjectionState, int]]


@dataclass(frozen=True)
class RebuildProgress:
    events_passed: int
    events_in_all: int


@operation("settings:read", operator=True)
async def list_handlers(context: Context) -> Handlers:
    """Every function and projection that a worker has registered."""
    async with context.connection() as connection:
        projections = await fetch_all(connection, ProjectionState, PROJECTIONS["list"])
        return Handlers(
            await fetch_all(connection, FunctionState, FUNCTIONS["list"]),
            [(each, await _count_events(connection, each.checkpoint)) for each in projections],
        )


@operation("settings:write", operator=True)
async def forget_handler(context: Context, name: str) -> None:
    """A function's waiting runs fail as `missing`. What a projection has built is left as it is."""
    async with context.connection() as connection, connection.transaction():
        if function_id := await fetch_value(connection, FUNCTIONS["forget"], {"name": name}):
            await connection.execute(load_queries("flows")["forget_bearers"], {"id": function_id})
        elif not (await connection.execute(PROJECTIONS["forget"], {"name": name})).rowcount:
            raise NotFound(
                f"There is no function or projection {name!r}. `rowcast handlers list` names them."
            )


@operation("settings:write", operator=True)
async def rebuild_projection(
    context: Context,
    name: str,
    *,
    partial: bool,
    runner: ProjectionRunner | None,
    report: Callable[[RebuildProgress], None],
) -> int:
    """Rewinds a projection, and waits until it has passed the whole log again. Returns the log's length.

    With a `runner`, this process does the work. Otherwise it is left to the workers.
    """
    runtime = context.runtime
    async with context.connection() as connection:
        if runner:
            await runner.register(connection)
        head = await _rewind(connection, name, partial=partial)
    async with asyncio.TaskGroup() as tasks:
        work = runner and tasks.create_task(
            runner.follow(runtime.settings, runtime.database, asyncio.Event())
        )
        async with context.connection() as connection:
            total = await _wait_until_rebuilt(connection, name, head, report)
        if work:
            work.cancel()
    return total


async def _rewind(connection: Connection, name: str, *, partial: bool) -> str:
    """Marks the projection to be reset and started over by whoever runs it. Returns the log's last id."""
    projection = await _find_projection(connection, name)
    if not projection.can_reset and projection.checkpoint != BEFORE_ALL_IDS:
        raise Conflict(
            f"{name} has no reset hook, so a rebuild would apply its events twice. "
            f"Give it one with @{name}.reset, which empties what it has built."
        )
    async with connection.transaction():
        shortened = await fetch_value(
            connection, PROJECTIONS["log_is_shortened"], {"store_id": projection.store_id}
        )
        if shortened and not partial:
            raise Conflict(
                f"Retention has removed the oldest events, so a rebuilt {name} would lack them. "
                "Pass --partial to rebuild it from those that are left."
            )
        return str(await fetch_value(connection, PROJECTIONS["rewind"], {"name": name}))


async def _wait_until_rebuilt(
    connection: Connection, name: str, head: str, report: Callable[[RebuildProgress], None]
) -> int:
    counted_through, passed = BEFORE_ALL_IDS, 0
    total = await _count_events(connection, counted_through, head)
    while True:
        state = await _find_projection(connection, name)
        if problem := state.stopped_reason or state.failure:
            raise Unavailable(f"The rebuild of {name} is held up. {problem}")
        reached = min(state.checkpoint, head)
        passed += await _count_events(connection, counted_through, reached)
        counted_through = max(counted_through, reached)
        if reached == head and not state.needs_reset:
            return total
        report(RebuildProgress(passed, total))
        await asyncio.sleep(POLL_SECONDS)


async def _find_projection(connection: Connection, name: str) -> ProjectionState:
    known = {each.name: each for each in await fetch_all(connection, ProjectionState, PROJECTIONS["list"])}
    if name in known:
        return known[name]
    others = f"There are: {', '.join(known)}." if known else "None has run yet: pass --app module:app."
    raise NotFound(f"There is no projection {name!r}. {others}")


async def _count_events(connection: Connection, after: str, through: str | None = None) -> int:
    """Counts events of every type, because a projection also has to pass those that it doesn't select."""
    return int(
        await fetch_value(connection, PROJECTIONS["count_events"], {"after": after, "through": through})
    )
