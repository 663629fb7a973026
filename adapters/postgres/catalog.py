"""Reads the public event types, with their schemas as the tables and views are now."""

from typing import NamedTuple

import msgspec

from rowcast.adapters.postgres.database import Connection
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core import exact_json
from rowcast.core.errors import InvalidInput
from rowcast.core.events.public import SampleEvent
from rowcast.core.exposures.drafts import decode_fields, key_text
from rowcast.core.exposures.schemas import Column, Json, example_of, schema_of

QUERIES = load_queries("exposures")


class PublicType(NamedTuple):
    type: str
    description: str | None
    # The field that gives the resource id, if it is listed.
    key: str | None
    schema: Json


async def read_catalog(connection: Connection, type: str | None = None) -> list[PublicType]:
    cursor = await connection.execute(QUERIES["catalog"], {"type": type})
    return [
        PublicType(type_, description, key, schema_of(msgspec.convert(columns, list[Column])))
        for type_, description, key, columns in await cursor.fetchall()
    ]


async def sample_of(connection: Connection, type: str) -> SampleEvent:
    """The catalog's example of a type, as a test event."""
    for found in await read_catalog(connection, type):
        data = exact_json.encode(example_of(found.schema))
        return SampleEvent(type, key_text(decode_fields(data).get(found.key or "")), data.decode())
    raise InvalidInput("The catalog has no such event type.", field="type")
