"""Reads one store's part of the log, at a cost that does not grow with the log."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from operator import attrgetter

import msgspec

from rowcast.adapters.postgres.database import Connection, fetch_all, fetch_documents, fetch_value
from rowcast.adapters.postgres.log_search import Search, Searcher, begin_search
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.events.event import MAX_EVENT_BYTES, LoggedEvent
from rowcast.core.events.ids import BEFORE_ALL_IDS
from rowcast.core.events.public import LoggedPublicEvent
from rowcast.core.events.topics import any_topic_matches
from rowcast.core.filters import Predicate, subject_of

QUERIES = load_queries("log_reading")
PUBLIC_QUERIES = load_queries("public_reading")
# A filter that matches little gets a short page and a cursor, instead of a scan of the whole log.
MOST_SCANNED = 10_000
BATCH = 500
MAX_PAGE_BYTES = 4_000_000


@dataclass(frozen=True)
class Selection:
    store_id: str
    topics: Sequence[str] | None = None
    resource: str | None = None
    resource_id: str | None = None
    bus_topic: str | None = None
    # Leaves out the bus's events, as a subscription that names no bus topic does.
    without_bus: bool = False
    without_aliases: bool = False
    predicate: Predicate | None = None
    search: Search = field(default_factory=Search)
    # A page ends before the event that would take it past this size, but always holds at least one.
    max_page_bytes: int = MAX_PAGE_BYTES
    # Reads the public log instead.
    is_public: bool = False

    def admits_type(self, type: str) -> bool:
        return self.topics is None or any_topic_matches(self.topics, type)

    def admits(self, event: LoggedEvent) -> bool:
        return (
            self.admits_type(event.type)
            and self.resource in (None, event.resource)
            and self.resource_id in (None, event.resource_id)
            and self.bus_topic in (None, event.bus_topic)
            and not (self.without_bus and event.bus_topic is not None)
            and not (self.without_aliases and event.alias_of is not None)
            and self.search.admits(event)
            and (self.predicate is None or self.predicate(subject_of(event)))
        )


@dataclass(frozen=True)
class Page:
    events: list[LoggedEvent]
    # The cursor for the next page, or None if the range holds no more events.
    more_from: str | None
    # The store's newest id when the reading began. Nothing later was read.
    head: str
    scanned: int


@dataclass(frozen=True)
class _SeenType:
    type: str
    last_event_id: str
    last_resource: str | None
    any_resource: bool

    @property
    def resource(self) -> str:
        return self.type.partition(".")[0]

    def may_belong_to(self, resource: str | None) -> bool:
        return self.any_resource or resource in (None, self.resource, self.last_resource)


@asynccontextmanager
async def in_index_order(connection: Connection) -> AsyncIterator[None]:
    """Makes the planner read indexes in order, for queries that need the first rows of several ranges.

    Nothing is written here. The transaction rolls back only to undo the planner's settings.
    """
    async with connection.transaction(force_rollback=True):
        await connection.execute(QUERIES["pin_plans"])
        yield


async def read_page(
    connection: Connection, selection: Selection, *, since: str | None, before: str | None, limit: int
) -> Page:
    """Up to `limit` events between two ids: oldest first with `since`, and otherwise newest first."""
    seen = await _seen_types(connection, selection.store_id, selection.is_public)
    shape = LoggedPublicEvent if selection.is_public else LoggedEvent
    head = _head(seen)
    oldest_first = since is not None
    # Reading stops at the head. A newer event might have a type that isn't in `seen` yet, and the cursor
    # would then move past it unread.
    just_past_head = head + "0"
    after, before = since or BEFORE_ALL_IDS, min(before or just_past_head, just_past_head)
    types = [
        each.type
        for each in seen
        if each.last_event_id > after
        and selection.admits_type(each.type)
        and each.may_belong_to(selection.resource)
    ]
    searcher = await begin_search(connection, selection.search)
    query = _query_for(selection, searcher)
    source = searcher.parameters | {
        "store_id": selection.store_id,
        "types": types,
        "resources": [selection.resource] if selection.resource else list({each.resource for each in seen}),
        "resource_id": selection.resource_id,
        "bus_topic": selection.bus_topic,
        "oldest_first": oldest_first,
    }
    events: list[LoggedEvent] = []
    scanned = page_bytes = 0
    # Fetches are sized to hold about one page's bytes. Until some events are seen, they count as the largest.
    event_bytes = MAX_EVENT_BYTES
    while types:
        wanted = limit + 1 - scanned if scanned <= limit else BATCH
        size = min(wanted, selection.max_page_bytes // event_bytes + 1)
        bounds = {"after": after, "before": before, "limit": size}
        async with in_index_order(connection):
            fetched = await fetch_documents(connection, shape, query, source | bounds)
        batch = [event for event in fetched if after < event.id < before]
        batch.sort(key=attrgetter("id"), reverse=not oldest_first)
        scanned += len(batch)
        sizes = [len(msgspec.json.encode(event)) for event in batch]
        outside_period = await searcher.outside_period(batch)
        for event, its_bytes in zip(batch, sizes, strict=True):
            if event.id not in outside_period and selection.admits(event):
                page_bytes += its_bytes
                if events and (len(events) == limit or page_bytes > selection.max_page_bytes):
                    return Page(events, events[-1].id, head, scanned)
                events.append(event)
        if len(batch) < size:
            break
        if scanned >= MOST_SCANNED:
            return Page(events, batch[-1].id, head, scanned)
        after, before = (batch[-1].id, before) if oldest_first else (after, batch[-1].id)
        if batch[-1].id in outside_period:
            rest = await searcher.skip_to_period(selection.store_id, after, before, oldest_first=oldest_first)
            if rest is None:
                break
            after, before = rest
        event_bytes = sum(sizes) // len(sizes)
    return Page(events, None, head, scanned)


async def read_event(connection: Connection, store_id: str, event_id: str) -> LoggedEvent | None:
    found = await fetch_documents(
        connection, LoggedEvent, QUERIES["by_id"], {"store_id": store_id, "id": event_id}
    )
    return next(iter(found), None)


async def read_public_event(connection: Connection, store_id: str, event_id: str) -> LoggedPublicEvent | None:
    """It may be a test event."""
    found = await fetch_documents(
        connection, LoggedPublicEvent, PUBLIC_QUERIES["by_id"], {"store_id": store_id, "id": event_id}
    )
    return next(iter(found), None)


async def read_delivered_event(connection: Connection, store_id: str, event_id: str) -> LoggedEvent | None:
    """The event that a delivery names, from either log."""
    return await read_event(connection, store_id, event_id) or await read_public_event(
        connection, store_id, event_id
    )


async def read_head(connection: Connection, store_id: str, *, is_public: bool = False) -> str:
    return _head(await _seen_types(connection, store_id, is_public))


async def read_expired_through(
    connection: Connection, store_id: str, *, is_public: bool = False
) -> str | None:
    expired_through: str | None = await fetch_value(
        connection, _queries(is_public)["expired_through"], {"store_id": store_id}
    )
    return expired_through


async def _seen_types(connection: Connection, store_id: str, is_public: bool) -> list[_SeenType]:
    return await fetch_all(connection, _SeenType, _queries(is_public)["types"], {"store_id": store_id})


def _queries(is_public: bool) -> dict[str, bytes]:
    return PUBLIC_QUERIES if is_public else QUERIES


def _head(seen: list[_SeenType]) -> str:
    return max((each.last_event_id for each in seen), default=BEFORE_ALL_IDS)


def _query_for(selection: Selection, searcher: Searcher) -> bytes:
    if selection.is_public:
        return PUBLIC_QUERIES["by_type" if selection.resource_id is None else "by_resource"]
    if selection.resource_id is not None:
        return QUERIES["by_resource"]
    return searcher.query or QUERIES["by_type" if selection.bus_topic is None else "by_bus_topic"]
