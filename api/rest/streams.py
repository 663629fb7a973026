"""The log as server-sent events."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, suppress

import msgspec
from litestar.background_tasks import BackgroundTask
from litestar.response import Stream

from rowcast.api.operations.log.events import EventBatch
from rowcast.api.rest.answers import ANSWER_HEADERS
from rowcast.core.errors import RowcastError
from rowcast.core.events.public import as_shown


def event_stream(batches: AsyncGenerator[EventBatch], since: str | None) -> Stream:
    # The last header keeps nginx from holding events back.
    headers = {**ANSWER_HEADERS, "X-Accel-Buffering": "no"}

    # Litestar abandons the iterator when the client hangs up, and only closing it frees the stream's place.
    async def close() -> None:
        await batches.aclose()

    return Stream(
        _frames(batches, since),
        media_type="text/event-stream",
        headers=headers,
        background=BackgroundTask(close),
    )


async def _frames(batches: AsyncGenerator[EventBatch], known: str | None) -> AsyncIterator[bytes]:
    # The status has been sent, so an error just ends the stream. The client meets it when it reconnects.
    with suppress(RowcastError):
        async with aclosing(batches):
            async for batch in batches:
                frames = [
                    b"id: %b\ndata: %b\n\n"
                    % (event.id.encode(), _one_line(msgspec.json.encode(as_shown(event))))
                    for event in batch.events
                ]
                yield b"".join(frames) or _ping(batch.cursor, known)
                known = batch.events[-1].id if batch.events else batch.cursor


def _ping(cursor: str, known: str | None) -> bytes:
    """A frame with an id and no data. It fires no event, but tells the client where to resume.

    The id is left out if the client has it already, as a simple reader would take it for a repeated event.
    """
    return b": ping\n\n" if cursor == known else b": ping\nid: %b\n\n" % cursor.encode()


def _one_line(document: bytes) -> bytes:
    """Removes line breaks, which would end the `data` field. In JSON a raw one is only ever whitespace."""
    return document.translate(None, b"\r\n")
