"""`[[exposures]]`: the arguments of `rowcast.expose`."""

from typing import Any

from msgspec import structs

from rowcast.adapters.postgres.database import fetch_all, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context
from rowcast.api.operations.base.inputs import Input, parse
from rowcast.api.operations.operator.apply.section import Section, State
from rowcast.core import exact_json
from rowcast.core.events.topics import check_pattern, check_type
from rowcast.core.filters import compile_filter

QUERIES = load_queries("exposures")


class _Exposure(Input):
    type: str
    topic: str
    fields: list[str]
    filter: str | dict[str, Any] | None = None
    key: str | None = None
    lookup: str | None = None
    description: str | None = None


class ExposureSection(Section):
    name = "exposures"
    noun = "exposure"
    key = "type"

    async def existing(self, context: Context) -> list[State]:
        async with context.connection() as connection:
            return await fetch_all(connection, dict, QUERIES["declared"])

    async def wanted(self, context: Context, fields: dict[str, Any]) -> State:
        exposure = parse(_Exposure, fields)
        check_type(exposure.type)
        check_pattern(exposure.topic, "topic")
        compile_filter(exposure.filter)
        if isinstance(exposure.filter, str) and not exposure.filter.strip():
            exposure.filter = None
        exposure.fields = list(dict.fromkeys(exposure.fields))
        if exposure.lookup is not None:
            async with context.connection() as connection:
                exposure.lookup = await fetch_value(
                    connection, QUERIES["qualify"], {"lookup": exposure.lookup}
                )
        # A broken one is declared again, which either mends it or says why it can't.
        return structs.asdict(exposure) | {"working": True}

    async def save(self, context: Context, wanted: State, existing: State | None) -> None:
        source = wanted["filter"]
        text = exact_json.encode(source).decode() if isinstance(source, dict) else source
        async with context.connection() as connection:
            await connection.execute(QUERIES["free_type"], wanted)
            await connection.execute(QUERIES["expose"], wanted | {"filter": text})

    async def delete(self, context: Context, existing: State) -> None:
        async with context.connection() as connection:
            await connection.execute(QUERIES["unexpose"], existing)
