"""The database's record of functions and projections: listing, forgetting and rewinding them."""

from dataclasses import dataclass

from rowcast.adapters.postgres.database import Connection, fetch_all, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.errors import Conflict, NotFound
from rowcast.core.events.ids import BEFORE_ALL_IDS

FUNCTIONS, PROJECTIONS = load_queries("functions"), load_queries("projections")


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


async def list_functions(connection: Connection) -> list[FunctionState]:
    return await fetch_all(connection, FunctionState, FUNCTIONS["list"])


async def list_projections(connection: Connection) -> list[ProjectionState]:
    return await fetch_all(connection, ProjectionState, PROJECTIONS["list"])


async def find_projection(connection: Connection, name: str) -> ProjectionState:
    known = {projection.name: projection for projection in await list_projections(connection)}
    if name in known:
        return known[name]
    others = f"There are: {', '.join(known)}." if known else "None has run yet: pass --app module:app."
    raise NotFound(f"There is no projection {name!r}. {others}")


async def count_events(connection: Connection, after: str, through: str | None = None) -> int:
    """Events of every kind, as a projection has to pass them all."""
    return int(
        await fetch_value(connection, PROJECTIONS["count_events"], {"after": after, "through": through})
    )


async def rewind(connection: Connection, name: str, *, partial: bool) -> str:
    """Has its next runner reset it and start over. Gives the log's last id."""
    projection = await find_projection(connection, name)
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


async def forget(connection: Connection, name: str) -> None:
    """A function's waiting runs fail as `missing`. What a projection has built is left as it is."""
    async with connection.transaction():
        if function_id := await fetch_value(connection, FUNCTIONS["forget"], {"name": name}):
            await connection.execute(load_queries("flows")["forget_bearers"], {"id": function_id})
            return
    if not (await connection.execute(PROJECTIONS["forget"], {"name": name})).rowcount:
        raise NotFound(f"There is no function or projection {name!r}. `rowcast handlers list` names them.")
