"""Reads the public event types, with their schemas as the tables and views are now."""

import asyncio
from time import monotonic
from typing import NamedTuple

import msgspec

from rowcast.adapters.postgres.database import Connection, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core import exact_json
from rowcast.core.errors import InvalidInput
from rowcast.core.events.public import SampleEvent
from rowcast.core.exposures.drafts import decode_fields, key_text
from rowcast.core.exposures.schemas import Column, Json, example_of, schema_of

QUERIES = load_queries("exposures")
_KEPT_SECONDS = 10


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


class CatalogCache:
    """Reading the catalog takes milliseconds for each type, which customers must not be able to multiply.

    An edit of an exposure or a tracking shows at once, and any other migration within seconds.
    """

    def __init__(self) -> None:
        self._types: list[PublicType] = []
        self._version: str | None = None
        self._read_at = 0.0
        self._is_reading = asyncio.Lock()

    async def read(self, connection: Connection) -> list[PublicType]:
        async with self._is_reading:
            version = await fetch_value(connection, QUERIES["catalog_version"])
            if version != self._version or monotonic() - self._read_at > _KEPT_SECONDS:
                self._types = await read_catalog(connection)
                self._version, self._read_at = version, monotonic()
            return self._types


async def sample_of(connection: Connection, type: str) -> SampleEvent:
    """The catalog's example of a type, as a test event."""
    for found in await read_catalog(connection, type):
        data = exact_json.encode(example_of(found.schema))
        return SampleEvent(type, key_text(decode_fields(data).get(found.key or "")), data.decode())
    raise InvalidInput("The catalog has no such event type.", field="type")
