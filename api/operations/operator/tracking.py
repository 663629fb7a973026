"""Choosing the tables whose writes are recorded.

These use only Rowcast's public SQL functions and views. They must run as the table's owner, who may have no
rights on Rowcast's own tables.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import field, structs

from rowcast.adapters.postgres.database import Connection, fetch_all, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.postgres.table_names import find_table
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.inputs import Input
from rowcast.core.errors import NotFound

QUERIES = load_queries("tracking")


class TrackOptions(Input):
    """The named arguments of `rowcast.track`. None stands for that function's default."""

    resource: str | None = None
    key: list[str] | None = None
    exclude: list[str] = field(default_factory=list)
    redact: list[str] | None = None
    ignore: list[str] = field(default_factory=list)
    store_column: str | None = None
    number_column: str | None = None
    name_column: str | None = None
    strict: bool = False
    include: list[str] | None = None
    show: list[str] = field(default_factory=list)
    store_via: str | None = None


@dataclass(frozen=True)
class Tracking:
    """How one table is tracked."""

    table_name: str
    resource: str
    key: list[str]
    exclude: list[str]
    redact: list[str]
    ignore: list[str]
    store_column: str | None
    store_via: str | None
    strict: bool
    enabled: bool
    include: list[str] | None
    show: list[str]
    # Hidden although no option names them, because they may hold a hidden column's values.
    withheld: list[str]
    # The columns whose values events show. None if the table or its trigger is gone.
    visible: list[str] | None

    def shows(self, column: str) -> bool:
        if self.visible is not None:
            return column in self.visible
        return column not in self.exclude + self.redact and (self.include is None or column in self.include)

    def columns_exposed_since(self, earlier: "Tracking") -> list[str]:
        return sorted(column for column in self.visible or [] if not earlier.shows(column))


@operation("settings:read", operator=True)
async def list_trackings(context: Context) -> dict[str, Tracking]:
    """Every tracked table, by its quoted and schema-qualified name."""
    async with context.connection() as connection:
        return await _read_trackings(connection)


@operation("settings:write", operator=True)
async def track_tables(context: Context, tables: Sequence[str], options: TrackOptions) -> list[str]:
    """Tracks all of the tables or none, replacing any earlier options. Returns their full names."""
    async with context.connection() as connection, connection.transaction():
        names = [await find_table(connection, table) for table in tables]
        for name in names:
            await connection.execute(QUERIES["track"], {"table": name, **structs.asdict(options)})
    return names


@operation("settings:write", operator=True)
async def track_schema(context: Context, schema: str) -> list[str]:
    """Tracks every table of a schema, and returns their full names. Tracked ones keep their options."""
    async with context.connection() as connection:
        return [
            name async for (name,) in await connection.execute(QUERIES["track_schema"], {"schema": schema})
        ]


@operation("settings:read", operator=True)
async def find_table_to_untrack(context: Context, typed: str) -> str:
    """The full name of an existing table, or of a tracked table that has been dropped."""
    async with context.connection() as connection:
        try:
            return await find_table(connection, typed)
        except NotFound:
            for name, tracking in (await _read_trackings(connection)).items():
                unquoted = name.replace('"', "")
                if not tracking.enabled and typed.replace('"', "") in (unquoted, unquoted.partition(".")[2]):
                    return name
            raise


@operation("settings:write", operator=True)
async def untrack_table(context: Context, full_name: str) -> bool:
    """Stops recording a table's writes. Returns False if it was not tracked."""
    async with context.connection() as connection:
        return bool(await fetch_value(connection, QUERIES["untrack"], {"table": full_name}))


async def _read_trackings(connection: Connection) -> dict[str, Tracking]:
    return {each.table_name: each for each in await fetch_all(connection, Tracking, QUERIES["tracked"])}
