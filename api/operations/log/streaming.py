"""Following the log for as long as a client stays connected."""

from collections.abc import AsyncGenerator
from contextlib import AbstractContextManager
from dataclasses import replace

from rowcast.adapters.postgres.log_reader import Selection, read_expired_through, read_head
from rowcast.api.operations.access.tokens import caller_with_token_id
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.counting import counted
from rowcast.api.operations.base.positions import check_not_expired
from rowcast.api.operations.log import events
from rowcast.api.operations.log.events import EventBatch, EventSelectors

# A client that stops reading leaves its batch in memory, in several forms, until it is dropped.
BATCH_BYTES = 128 * 1024
MOST_PORTAL_STREAMS = 20


@operation("events:read")
async def follow_events(context: Context, selectors: EventSelectors) -> AsyncGenerator[EventBatch]:
    """Follow the log from `since`, or from now, until the process stops or the token is revoked.

    A batch comes at once and then at least every ten seconds, if need be with no events. The stream counts
    against the store's limit until the caller closes the generator.
    """
    return await open_stream(context, await events.select_events(context, selectors), selectors.since)


async def open_stream(
    context: Context, selection: Selection, since: str | None
) -> AsyncGenerator[EventBatch]:
    batches = _batches(context, replace(selection, max_page_bytes=BATCH_BYTES), since)
    # Runs the generator's checks, so that they raise here, before the caller has begun its answer.
    await anext(batches)
    return batches


async def _batches(context: Context, selection: Selection, since: str | None) -> AsyncGenerator[EventBatch]:
    is_public = selection.is_public
    with counted_as_open(context):
        async with context.connection() as connection:
            since = since or await read_head(connection, context.store_id, is_public=is_public)
            check_not_expired(
                since, await read_expired_through(connection, context.store_id, is_public=is_public)
            )
        batch = EventBatch([], since, has_more=True)
        # Yielded twice: `open_stream` consumes the first to run the checks above, and its caller gets the
        # second.
        yield batch
        yield batch
        while not context.runtime.watcher.released:
            batch = await events.wait_after(
                context, selection, batch.cursor, events.FOLLOW_BATCH, events.QUIET_SECONDS
            )
            if context.caller.token_id:
                await caller_with_token_id(context.runtime, context.caller.token_id)
            yield batch


def counted_as_open(context: Context) -> AbstractContextManager[None]:
    runtime = context.runtime
    # Counted apart, so that a customer can't use up the team's streams.
    if context.caller.is_portal:
        refusal = f"A store's portal tokens can have {MOST_PORTAL_STREAMS} open streams. Close one."
        return counted(runtime.open_portal_streams, context.store_id, MOST_PORTAL_STREAMS, refusal)
    limit = runtime.settings.max_streams
    refusal = f"A store can have {limit:,} open streams. Close one, or raise ROWCAST_MAX_STREAMS."
    return counted(runtime.open_streams, context.store_id, limit, refusal)
