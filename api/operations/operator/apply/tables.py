"""`[[tables]]`: the arguments of `rowcast.track`."""

from typing import Any

from msgspec import structs

from rowcast.adapters.postgres.database import fetch_all, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.postgres.table_names import find_table
from rowcast.api.operations.base.context import Context
from rowcast.api.operations.base.inputs import parse
from rowcast.api.operations.operator.apply.section import Section, State
from rowcast.api.operations.operator.tracking import TrackOptions, track_tables, untrack_table

QUERIES = load_queries("apply")


class _Table(TrackOptions, kw_only=True):
    name: str


class TableSection(Section):
    name = "tables"
    noun = "table"

    async def existing(self, context: Context) -> list[State]:
        async with context.connection() as connection:
            return await fetch_all(connection, dict, QUERIES["tables"])

    async def wanted(self, context: Context, fields: dict[str, Any]) -> State:
        table = parse(_Table, fields, from_text=True)
        async with context.connection() as connection:
            name = await find_table(connection, table.name)
            default_resource = await fetch_value(connection, QUERIES["default_resource"], {"name": name})
        return structs.asdict(table) | {
            "name": name,
            "resource": default_resource if table.resource is None else table.resource,
            # Saving passes the options as the file gave them. `track` refuses a default resource name that
            # another table already has, and would accept the same name if it were passed explicitly.
            "options": table,
            # This makes a table with a lost trigger differ from the file, so that it is tracked again. Other
            # faults are left alone: tracking again after a column's rename could expose a secret.
            "recording": True,
        }

    async def save(self, context: Context, wanted: State, existing: State | None) -> None:
        await track_tables(context, [wanted["name"]], wanted["options"])

    async def delete(self, context: Context, existing: State) -> None:
        await untrack_table(context, existing["name"])
