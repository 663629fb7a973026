"""Reading and following the log."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from rowcast.adapters.postgres.database import fetch_value
from rowcast.adapters.postgres.log_reader import (
    Selection,
    read_event,
    read_expired_through,
    read_page,
)
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.positions import Cursor, check_cursor, check_not_expired
from rowcast.api.operations.log.event_shapes import EventPage
from rowcast.api.operations.log.searching import SearchSelectors, search_of
from rowcast.api.operations.subscriptions.shapes import BusTopic
from rowcast.core.errors import NotFound
from rowcast.core.events.event import LoggedEvent, ShownEvent
from rowcast.core.events.topics import check_topics
from rowcast.core.filters import compile_filter
from rowcast.core.routing.selectors import Filter

QUIET_SECONDS = 10
FOLLOW_BATCH = 200

EventLimit = Annotated[int, Meta(ge=1, le=1000)]


class EventSelectors(SearchSelectors):
    since: Annotated[str, Meta(description="Events after this id, oldest first. 0 is the start.")] | None = (
        None
    )
    type: Annotated[str, Meta(description="A topic pattern, or several with commas between.")] | None = None
    resource: str | None = None
    resource_id: str | None = None
    bus_topic: BusTopic | None = None
    filter: Filter | None = None


class EventQuery(EventSelectors):
    before: Cursor | None = None
    limit: EventLimit = 50


@dataclass(frozen=True)
class EventBatch:
    """The next events after a cursor, with the cursor to continue from."""

    events: list[LoggedEvent]
    cursor: str
    has_more: bool


@operation("events:read")
async def list_events(context: Context, query: EventQuery) -> EventPage:
    """List events, newest first. With `since`, oldest first, and the cursor is never null."""
    selection = await select_events(context, query)
    check_cursor(query.before, "before")
    if query.since is not None:
        batch = await read_after(context, selection, query.since, query.limit, query.before)
        return EventPage([event.public() for event in batch.events], batch.cursor)
    async with context.connection() as connection:
        page = await read_page(connection, selection, since=None, before=query.before, limit=query.limit)
    return EventPage([event.public() for event in page.events], page.more_from)


@operation("events:read")
async def get_event(context: Context, event_id: str) -> ShownEvent:
    """Get an event."""
    async with context.connection() as connection:
        if event := await read_event(connection, context.store_id, event_id):
            return event.public()
    raise NotFound("There is no such event.")


async def select_events(context: Context, selectors: EventSelectors) -> Selection:
    check_cursor(selectors.since, "since")
    topics = topics_of(selectors.type)
    predicate = compile_filter(selectors.filter)
    return Selection(
        context.store_id,
        topics,
        selectors.resource,
        await _recorded_id(context, selectors),
        selectors.bus_topic,
        predicate=predicate,
        search=search_of(selectors),
    )


def topics_of(type: str | None) -> list[str] | None:
    topics = None if type is None else [pattern.strip() for pattern in type.split(",")]
    if topics:
        check_topics(topics, field="type")
    return topics


async def _recorded_id(context: Context, selectors: EventSelectors) -> str | None:
    """Spells a composite key as events do, however the caller spaced it."""
    if selectors.resource is None or not (selectors.resource_id or "").startswith("["):
        return selectors.resource_id
    typed = {"resource": selectors.resource, "resource_id": selectors.resource_id}
    async with context.connection() as connection:
        return str(await fetch_value(connection, load_queries("resources")["recorded_id"], typed))


async def read_after(
    context: Context, selection: Selection, since: str, limit: int, before: str | None = None
) -> EventBatch:
    async with context.connection() as connection:
        page = await read_page(connection, selection, since=since, before=before, limit=limit)
        # Checked afterwards, as retention may remove events while they are read.
        check_not_expired(
            since, await read_expired_through(connection, context.store_id, is_public=selection.is_public)
        )
    if page.more_from:
        return EventBatch(page.events, page.more_from, has_more=True)
    if before is None or page.head < before:
        # The cursor moves past unselected events too, or retention would overtake a reader that matches
        # little.
        return EventBatch(page.events, max(since, page.head), has_more=False)
    return EventBatch(page.events, page.events[-1].id if page.events else since, has_more=False)


async def wait_after(
    context: Context, selection: Selection, since: str, limit: int, seconds: float
) -> EventBatch:
    """The first events after `since`, waiting up to `seconds` for one with no connection held."""
    batch = EventBatch([], since, has_more=False)

    async def look() -> bool:
        nonlocal batch
        batch = await read_after(context, selection, batch.cursor, limit)
        return bool(batch.events) or batch.has_more

    await context.runtime.watcher.wait_for(
        look, store_id=context.store_id, bus_topic=selection.bus_topic, seconds=seconds
    )
    return batch
