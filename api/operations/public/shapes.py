"""What the operations on public events give. The Python client imports these, so they need no database."""

from typing import Annotated, Any

from msgspec import Meta

from rowcast.api.operations.base.inputs import Output, Timestamp
from rowcast.core.events.public import RawPublicEvent


class PublicEventPage(Output):
    events: list[RawPublicEvent]
    next_cursor: Annotated[
        str | None,
        Meta(description="The next `since`, or else the next `before`. A short page may have one."),
    ]


class CatalogEntry(Output):
    type: str
    description: str | None
    schema: Annotated[dict[str, Any], Meta(description="A JSON Schema of the event's `data`.")]
    example: Annotated[dict[str, Any], Meta(description="Made from the schema, never from real data.")]


class Catalog(Output):
    types: list[CatalogEntry]


class Exposure(Output):
    type: str
    topic: str
    filter: str | dict[str, Any] | None
    fields: list[str]
    key: str | None
    lookup: str | None
    description: str | None
    created_at: Timestamp
    faults: Annotated[list[str], Meta(description="What later changes to tables or views have broken.")]


class ExposureList(Output):
    exposures: list[Exposure]
