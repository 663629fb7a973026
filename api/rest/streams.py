"""The log as server-sent events."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, suppress

import msgspec
from litestar.response import Stream

from rowcast.api.operations.events import Stretch
from rowcast.api.rest.routing import ANSWER_HEADERS
from rowcast.core.errors import RowcastError


def event_stream(stretches: AsyncGenerator[Stretch]) -> Stream:
    # The last header keeps nginx from holding events back.
    headers = {**ANSWER_HEADERS, "X-Accel-Buffering": "no"}
    return Stream(_frames(stretches), media_type="text/event-stream", headers=headers)


async def _frames(stretches: AsyncGenerator[Stretch]) -> AsyncIterator[bytes]:
    # The status has been sent, so an error just ends the stream. The client meets it when it reconnects.
    with suppress(RowcastError):
        async with aclosing(stretches):
            async for stretch in stretches:
                frames = [
                    b"id: %b\ndata: %b\n\n"
                    % (event.id.encode(), _one_line(msgspec.json.encode(event.public())))
                    for event in stretch.events
                ]
                # An id with no data fires nothing, but tells a client that reconnects where to resume.
                yield b"".join(frames) or b": ping\nid: %b\n\n" % stretch.cursor.encode()


def _one_line(document: bytes) -> bytes:
    """Stored JSON is spliced in as it is, and a raw line break in it can only be spacing."""
    return document.translate(None, b"\r\n")
