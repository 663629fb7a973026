"""Reading the end of the log and following it, through outages of the database."""

import asyncio
from collections.abc import AsyncIterator, Callable

from rowcast.adapters.postgres.log_reader import Selection, read_head, read_page
from rowcast.adapters.postgres.log_search import Search
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.log.either_log import EitherSelectors, narrowed
from rowcast.api.operations.log.events import (
    FOLLOW_BATCH,
    QUIET_SECONDS,
    select_events,
    wait_after,
)
from rowcast.api.operations.log.public_events import PublicSelectors, select_public_events
from rowcast.core.errors import Unavailable
from rowcast.core.events.event import LoggedEvent, RawEvent
from rowcast.core.events.public import RawPublicEvent, as_shown

RETRY_SECONDS = 1


@operation("events:read")
async def tail_events(
    context: Context, query: EitherSelectors, *, last: int, follow: bool, on_outage: Callable[[], None]
) -> AsyncIterator[RawEvent | RawPublicEvent]:
    """The events after `query.since`, or else the `last` newest, oldest first. With `follow`, later ones too.

    While following, a lost database is waited for, and `on_outage` is called once for each outage.
    """
    if query.public:
        selection = select_public_events(context, narrowed(query, PublicSelectors))
    else:
        selection = await select_events(context, query)

    async def events() -> AsyncIterator[RawEvent | RawPublicEvent]:
        cursor = query.since
        if cursor is None:
            async with context.connection() as connection:
                cursor = await read_head(connection, context.store_id, is_public=query.public)
            for event in reversed(await _newest(context, selection, last)):
                cursor = max(cursor, event.id)
                yield as_shown(event)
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
                yield as_shown(logged)
            if not follow and not batch.has_more:
                return

    return events()


async def _newest(context: Context, selection: Selection, count: int) -> list[LoggedEvent]:
    """A search that matches little gives short pages, so this reads on until it has enough."""
    found: list[LoggedEvent] = []
    before = None
    while len(found) < count:
        async with context.connection() as connection:
            page = await read_page(connection, selection, since=None, before=before, limit=count - len(found))
        found += page.events
        if page.more_from is None or selection.search == Search():
            break
        before = page.more_from
    return found
