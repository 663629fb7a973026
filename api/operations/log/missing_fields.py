"""Finds filters, requests, aliases and flows that name a column which their tables no longer record."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta

from rowcast.adapters.postgres.database import Connection, fetch_all
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.inputs import Output
from rowcast.core.events.missing_fields import RowEventTypes, Source
from rowcast.core.filters import FilterSource, filter_fields
from rowcast.core.flows.fields import action_fields, cancelling_fields
from rowcast.core.shaping.rules import entry_fields

QUERIES = load_queries("missing_fields")

Kind = Literal["subscription", "flow", "function", "alias"]


class MissingField(Output):
    kind: Kind
    id: Annotated[str, Meta(description="For an alias, its type.")]
    name: str
    store_id: str | None
    field: str
    tables: Annotated[list[str], Meta(description="Those that its topics select. None records the field.")]


class MissingFieldList(Output):
    missing_fields: list[MissingField]


@dataclass(frozen=True)
class _Reader:
    """A subscriber or an alias."""

    kind: Kind
    id: str
    name: str
    store_id: str | None
    topics: list[str]
    filter: FilterSource | None
    record_topics: bool = False
    actions: list[dict[str, Any]] | None = None
    requests: list[dict[str, Any]] | None = None

    def fields_by_topics(self) -> Iterator[tuple[list[str], frozenset[str]]]:
        yield self.topics, filter_fields(self.filter) | action_fields(self.actions or [])
        yield from cancelling_fields(self.actions or [])
        for entry in self.requests or []:
            yield entry.get("topics", self.topics), entry_fields(entry)


@operation("settings:read")
async def list_missing_fields(context: Context) -> MissingFieldList:
    """List the fields that filters and flows name, and that the tables they select don't record."""
    async with context.connection() as connection:
        found = await find_missing_fields(connection, context.store_id, operator=context.caller.is_operator)
    # Aliases are part of the vocabulary, which needs this scope.
    shows_aliases = "events:read" in context.caller.scopes
    return MissingFieldList([each for each in found if shows_aliases or each.kind != "alias"])


async def find_missing_fields(
    connection: Connection, store_id: str | None, *, operator: bool = True
) -> list[MissingField]:
    """Looks at one store and at what serves every store, or with None at everything."""
    selection = {"store_id": store_id, "operator": operator}
    aliases = await (await connection.execute(QUERIES["aliases"])).fetchall()
    tables = await (await connection.execute(QUERIES["tables"])).fetchall()
    types = RowEventTypes(
        [(resource, Source(table, frozenset(fields))) for resource, table, fields in tables],
        {type: topic for type, topic, _ in aliases},
    )
    emitted = await _emitted_fields(connection, store_id)
    readers = [_Reader("alias", type, type, None, [topic], filter) for type, topic, filter in aliases]
    readers += await fetch_all(connection, _Reader, QUERIES["subscribers"], selection)

    found = []
    for reader in readers:
        for topics, fields in reader.fields_by_topics():
            missing, selected = types.find_missing(
                fields, topics, emitted[reader.store_id], record_topics=reader.record_topics
            )
            found += [
                MissingField(reader.kind, reader.id, reader.name, reader.store_id, field, selected)
                for field in missing
            ]
    return found


async def _emitted_fields(
    connection: Connection, store_id: str | None
) -> defaultdict[str | None, dict[str, frozenset[str]]]:
    """The fields of each emitted type, by store, and under None for all stores together."""
    emitted: defaultdict[str | None, dict[str, frozenset[str]]] = defaultdict(dict)
    async for store, type, fields in await connection.execute(
        QUERIES["emitted_fields"], {"store_id": store_id}
    ):
        emitted[store][type] = frozenset(fields)
        emitted[None][type] = emitted[None].get(type, frozenset()).union(fields)
    return emitted
