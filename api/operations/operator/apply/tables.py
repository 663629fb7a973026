"""`[[tables]]`: the arguments of `rowcast.track`."""

from typing import Any

from msgspec import structs

from rowcast.adapters.postgres.database import fetch_all, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.postgres.table_names import find_table
from rowcast.api.operations.base.context import Context
from rowcast.api.operations.base.inputs import Input, parse
from rowcast.api.operations.operator.apply.kind import Kind, State

QUERIES = load_queries("apply")


class _Table(Input):
    name: str
    resource: str | None = None
    key: list[str] | None = None
    exclude: tuple[str, ...] = ()
    redact: list[str] | None = None
    ignore: tuple[str, ...] = ()
    store_column: str | None = None
    number_column: str | None = None
    name_column: str | None = None
    strict: bool = False


class Tables(Kind):
    section = "tables"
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
            # `track` refuses a default that collides, but not a name given outright.
            "given_resource": table.resource,
            "exclude": list(table.exclude),
            "ignore": list(table.ignore),
            # Only a lost trigger is mended unasked. Tracking again after a rename could let a secret out.
            "recording": True,
        }

    async def save(self, context: Context, wanted: State, existing: State | None) -> None:
        async with context.connection() as connection:
            await connection.execute(QUERIES["track"], wanted)

    async def delete(self, context: Context, existing: State) -> None:
        async with context.connection() as connection:
            await connection.execute(QUERIES["untrack"], existing)
