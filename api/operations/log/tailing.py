"""Reading the end of the log and following it, through outages of the database."""

import asyncio
from collections.abc import AsyncIterator, Callable

from msgspec.structs import replace

from rowcast.adapters.postgres.log_reader import read_head
from rowcast.adapters.postgres.log_search import Search
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.log.events import (
    FOLLOW_BATCH,
    QUIET_SECONDS,
    EventQuery,
    list_events,
    select_events,
    wait_after,
)
from rowcast.api.operations.log.searching import search_of
from rowcast.core.errors import Unavailable
from rowcast.core.events.event import RawEvent

RETRY_SECONDS = 1


@operation("events:read")
async def tail_events(
    context: Context, query: EventQuery, *, last: int, follow: bool, on_outage: Callable[[], None]
) -> AsyncIterator[RawEvent]:
    """The events after `query.since`, or else the `last` newest, oldest first. With `follow`, later ones too.

    While following, a lost database is waited for, and `on_outage` is called once for each outage.
    """
    selection = await select_events(context, query)

    async def events() -> AsyncIterator[RawEvent]:
        cursor = query.since
        if cursor is None:
            async with context.connection() as connection:
                cursor = await read_head(connection, context.store_id)
            for event in reversed(await _newest(context, query, last)):
                cursor = max(cursor, event.id)
                yield event
        is_connected = True
        while True:
            try:
                batch = await wait_after(
                    context, selection, cursor, FOLLOW_BATCH, QUIET_SECONDS if follow else 0
                )
            except Unavailable:
                if not follow:
                    raise
                if is_connected:
                    on_outage()
                is_connected = False
                await asyncio.sleep(RETRY_SECONDS)
                continue
            is_connected, cursor = True, batch.cursor
            for logged in batch.events:
                yield logged.public()
            if not follow and not batch.has_more:
                return

    return events()


async def _newest(context: Context, query: EventQuery, count: int) -> list[RawEvent]:
    """A search that matches little gives short pages, so this reads on until it has enough."""
    found: list[RawEvent] = []
    while len(found) < count:
        page = await list_events(context, replace(query, limit=count - len(found)))
        found += page.events
        if page.next_cursor is None or search_of(query) == Search():
            break
        query = replace(query, before=page.next_cursor)
    return found
