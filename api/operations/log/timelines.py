"""One resource's timeline: its events, and what happened to it that is not logged under its key."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Annotated, Literal

import msgspec
from msgspec import UNSET, Meta, UnsetType

from rowcast.adapters.postgres.database import Connection, fetch_all, fetch_documents, fetch_value
from rowcast.adapters.postgres.log_reader import Selection, in_index_order, read_event, read_page
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.targets.flow.annotations import NoteRecord, read_notes, read_tags
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.inputs import Input, Limit, Output, Timestamp
from rowcast.api.operations.base.positions import Cursor, check_cursor
from rowcast.api.operations.log.resources import read_state
from rowcast.core.errors import Conflict, NotFound
from rowcast.core.events.event import LoggedEvent, ShownEvent
from rowcast.core.events.ids import AFTER_ALL_IDS, BEFORE_ALL_IDS
from rowcast.core.events.old_keys import old_key_deletion

QUERIES = load_queries("timelines")
# How many updates of other rows are looked through, in each of two places, for one that took this key away.
MOST_SEARCHED = 5000

Kind = Literal["event", "moved", "truncated", "partition_truncated"]


class TimelineQuery(Input):
    resource: str
    resource_id: Annotated[str, Meta(description="Left out, it is the empty key.")] = ""
    before: Cursor | None = None
    limit: Limit = 50


class TimelineEntry(Output):
    id: Annotated[str, Meta(description="Its event's.")]
    kind: Annotated[Kind, Meta(description="`moved` is an update that gave the row another key.")]
    occurred_at: Timestamp
    event: Annotated[ShownEvent | None, Meta(description="Null for a TRUNCATE logged in another store.")]
    aliases: Annotated[list[str], Meta(description="The other types that it was recorded under.")]
    earlier_id: Annotated[str | None, Meta(description="The key before an update that changed it.")]


class Timeline(Output):
    resource_id: Annotated[str, Meta(description="As events spell it.")]
    key: Annotated[list[str], Meta(description="The key's columns, if the table is tracked.")]
    entries: Annotated[list[TimelineEntry], Meta(description="Newest first.")]
    next_cursor: Annotated[str | None, Meta(description="The next `before`.")]
    notes: list[NoteRecord]
    tags: list[str]
    state: msgspec.Raw | UnsetType = UNSET
    state_error: str | UnsetType = UNSET


@dataclass(frozen=True)
class _Truncation:
    id: str
    occurred_at: str
    is_of_partition: bool


@dataclass(frozen=True)
class _Span:
    """The part of the log that one page covers, for one resource. Neither id is part of it."""

    store_id: str
    resource: str
    resource_id: str
    after: str
    before: str


@operation("events:read")
async def get_timeline(context: Context, query: TimelineQuery) -> Timeline:
    """Get a resource's events, with any change of its key and any TRUNCATE that removed it."""
    check_cursor(query.before, "before")
    store_id, resource = context.store_id, query.resource
    async with context.connection() as connection:
        typed = {"resource": resource, "resource_id": query.resource_id}
        resource_id = await fetch_value(connection, load_queries("resources")["recorded_id"], typed)
        key = await fetch_value(connection, QUERIES["key_columns"], {"resource": resource}) or []
        selection = Selection(store_id, None, resource, resource_id, without_aliases=True)
        page = await read_page(connection, selection, since=None, before=query.before, limit=query.limit)
        span = _Span(
            store_id, resource, resource_id, page.more_from or BEFORE_ALL_IDS, query.before or AFTER_ALL_IDS
        )
        entries = await _own_entries(connection, span, page.events, key)
        entries += await _moves(connection, span, page.events, key)
        entries += await _truncations(connection, span, entries)
        timeline = Timeline(
            resource_id,
            key,
            sorted(entries, key=attrgetter("id"), reverse=True),
            page.more_from,
            await read_notes(connection, store_id, resource, resource_id),
            await read_tags(connection, store_id, resource, resource_id),
        )
        try:
            timeline.state = await read_state(connection, selection, None)
        except (NotFound, Conflict) as error:
            timeline.state_error = error.message
    return timeline


def _entry_of(kind: Kind, event: LoggedEvent, key: list[str]) -> TimelineEntry:
    old = old_key_deletion(event, {event.resource: key})
    earlier_id = old.resource_id if old else None
    return TimelineEntry(event.id, kind, event.occurred_at, event.public(), [], earlier_id)


async def _own_entries(
    connection: Connection, span: _Span, events: list[LoggedEvent], key: list[str]
) -> list[TimelineEntry]:
    entries = {event.id: _entry_of("event", event, key) for event in events}
    async with in_index_order(connection):
        cursor = await connection.execute(QUERIES["aliases"], vars(span) | {"ids": list(entries)})
        for source_id, alias in await cursor.fetchall():
            entries[source_id].aliases.append(alias)
    return list(entries.values())


async def _moves(
    connection: Connection, span: _Span, events: list[LoggedEvent], key: list[str]
) -> list[TimelineEntry]:
    """The updates that gave the row another key."""
    if not key:
        return []
    search = vars(span) | {
        "type": f"{span.resource}.updated",
        "key": key,
        "last_own_id": next((event.id for event in events if event.table), span.after),
        "most": MOST_SEARCHED,
    }
    async with in_index_order(connection):
        found = await fetch_documents(connection, LoggedEvent, QUERIES["key_changes"], search)
    entries = [_entry_of("moved", event, key) for event in found]
    return [entry for entry in entries if entry.earlier_id == span.resource_id]


async def _truncations(
    connection: Connection, span: _Span, entries: list[TimelineEntry]
) -> list[TimelineEntry]:
    """Only those that came while the row existed."""
    writes = sorted(
        ((entry, entry.event) for entry in entries if entry.event and entry.event.table),
        key=lambda write: write[0].id,
    )
    ends = [*(entry.id for entry, _ in writes[1:]), span.before]
    lives = [
        (event, end)
        for (entry, event), end in zip(writes, ends, strict=False)
        if entry.kind == "event" and not event.type.endswith(".deleted")
    ]
    spans = {
        "resource": span.resource,
        "after_ids": [event.id for event, _ in lives],
        "before_ids": [end for _, end in lives],
        "tables": [event.table for event, _ in lives],
    }
    found = []
    for each in await fetch_all(connection, _Truncation, QUERIES["truncations"], spans):
        event = await read_event(connection, span.store_id, each.id)
        kind: Kind = "partition_truncated" if each.is_of_partition else "truncated"
        shown = event.public() if event else None
        found.append(TimelineEntry(each.id, kind, each.occurred_at, shown, [], None))
    return found
