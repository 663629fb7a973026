"""The public event types, as customers see them and as the team has declared them."""

import msgspec

from rowcast.adapters.postgres.database import Connection, fetch_all
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.public.shapes import Catalog, CatalogEntry, Exposure, ExposureList
from rowcast.core import exact_json
from rowcast.core.errors import InvalidInput
from rowcast.core.events.public import SampleEvent
from rowcast.core.exposures.drafts import decode_fields, key_text
from rowcast.core.exposures.schemas import Column, example_of, schema_of

QUERIES = load_queries("exposures")


@operation("events:read")
async def get_catalog(context: Context) -> Catalog:
    """List the public event types, each with a JSON Schema of its data and an example."""
    async with context.connection() as connection:
        return Catalog([entry for entry, _ in await _entries(connection, None)])


@operation("settings:read", operator=True)
async def list_exposures(context: Context) -> ExposureList:
    """List the exposures, from which every store's public events are made, and what is wrong with each."""
    async with context.connection() as connection:
        return ExposureList(await fetch_all(connection, Exposure, QUERIES["list"]))


async def sample_of(connection: Connection, type: str) -> SampleEvent:
    """The catalog's example of a type, as a test event."""
    for entry, key in await _entries(connection, type):
        data = exact_json.encode(entry.example)
        return SampleEvent(type, key_text(decode_fields(data).get(key or "")), data.decode())
    raise InvalidInput("The catalog has no such event type.", field="type")


async def _entries(connection: Connection, type: str | None) -> list[tuple[CatalogEntry, str | None]]:
    """Each with the field that gives its resource id, if one does."""
    entries = []
    async for type_, description, key, columns in await connection.execute(
        QUERIES["catalog"], {"type": type}
    ):
        schema = schema_of(msgspec.convert(columns, list[Column]))
        entries.append((CatalogEntry(type_, description, schema, example_of(schema)), key))
    return entries
