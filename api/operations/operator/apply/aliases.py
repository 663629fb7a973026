"""`[[aliases]]`: the arguments of `rowcast.alias`."""

from typing import Any

from msgspec import structs

from rowcast.adapters.postgres.database import fetch_all
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context
from rowcast.api.operations.base.inputs import Input, parse
from rowcast.api.operations.operator.apply.section import Section, State
from rowcast.core import exact_json
from rowcast.core.events.topics import check_pattern, check_type
from rowcast.core.filters import compile_filter

QUERIES = load_queries("apply")


class _Alias(Input):
    type: str
    topic: str
    filter: str | dict[str, Any] | None = None


class AliasSection(Section):
    name = "aliases"
    noun = "alias"
    key = "type"

    async def existing(self, context: Context) -> list[State]:
        async with context.connection() as connection:
            return await fetch_all(connection, dict, QUERIES["aliases"])

    async def wanted(self, context: Context, fields: dict[str, Any]) -> State:
        alias = parse(_Alias, fields)
        check_type(alias.type)
        check_pattern(alias.topic, "topic")
        compile_filter(alias.filter)
        blank = isinstance(alias.filter, str) and not alias.filter.strip()
        return structs.asdict(alias) | {"filter": None if blank else alias.filter}

    async def save(self, context: Context, wanted: State, existing: State | None) -> None:
        source = wanted["filter"]
        text = exact_json.encode(source).decode() if isinstance(source, dict) else source
        async with context.connection() as connection:
            await connection.execute(QUERIES["alias"], wanted | {"filter": text})

    async def delete(self, context: Context, existing: State) -> None:
        async with context.connection() as connection:
            await connection.execute(QUERIES["unalias"], existing)
