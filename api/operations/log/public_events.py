"""Reading and following public events. Portal tokens reach these, so nothing here reads the private log."""

from collections.abc import AsyncGenerator
from typing import Annotated

from msgspec import Meta

from rowcast.adapters.postgres.log_reader import Selection, read_page, read_public_event
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.inputs import Input
from rowcast.api.operations.base.positions import Cursor, check_cursor
from rowcast.api.operations.log.events import EventBatch, EventLimit, read_after, topics_of, wait_after
from rowcast.api.operations.log.streaming import counted_as_open, open_stream
from rowcast.api.operations.public.shapes import PublicEventPage
from rowcast.core.errors import InvalidInput, NotFound
from rowcast.core.events.event import LoggedEvent
from rowcast.core.events.public import LoggedPublicEvent, RawPublicEvent
from rowcast.core.filters import compile_filter
from rowcast.core.routing.selectors import Filter

Timeout = Annotated[
    int, Meta(ge=0, le=60_000, description="With `public` and `since`: milliseconds to wait for an event.")
]


class PublicSelectors(Input):
    since: str | None = None
    type: str | None = None
    resource: str | None = None
    resource_id: str | None = None
    filter: Filter | None = None


class PublicQuery(PublicSelectors):
    before: Cursor | None = None
    limit: EventLimit = 50
    timeout: Timeout = 0


@operation("events:read", portal=True)
async def list_public_events(context: Context, query: PublicQuery) -> PublicEventPage:
    """List public events, newest first. With `since`, oldest first, and the cursor is never null."""
    selection = select_public_events(context, query)
    check_cursor(query.before, "before")
    if query.timeout and (query.since is None or query.before is not None):
        raise InvalidInput("timeout waits for new events, so it needs since, and no before.", field="timeout")
    if query.since is None:
        async with context.connection() as connection:
            page = await read_page(connection, selection, since=None, before=query.before, limit=query.limit)
        return _page(page.events, page.more_from)
    if query.timeout:
        with counted_as_open(context):
            batch = await wait_after(context, selection, query.since, query.limit, query.timeout / 1000)
    else:
        batch = await read_after(context, selection, query.since, query.limit, query.before)
    return _page(batch.events, batch.cursor)


@operation("events:read", portal=True)
async def get_public_event(context: Context, event_id: str) -> RawPublicEvent:
    """Get a public event."""
    async with context.connection() as connection:
        event = await read_public_event(connection, context.store_id, event_id)
    if event is None or event.is_test:
        raise NotFound("There is no such event.")
    return event.for_customers()


@operation("events:read", portal=True)
async def follow_public_events(context: Context, selectors: PublicSelectors) -> AsyncGenerator[EventBatch]:
    """Follow public events from `since`, or from now, until the process stops or the token ends."""
    return await open_stream(context, select_public_events(context, selectors), selectors.since)


def select_public_events(context: Context, selectors: PublicSelectors) -> Selection:
    check_cursor(selectors.since, "since")
    return Selection(
        context.store_id,
        topics_of(selectors.type),
        selectors.resource,
        selectors.resource_id,
        predicate=compile_filter(selectors.filter),
        is_public=True,
    )


def _page(events: list[LoggedEvent], cursor: str | None) -> PublicEventPage:
    return PublicEventPage(
        [each.for_customers() for each in events if isinstance(each, LoggedPublicEvent)], cursor
    )
