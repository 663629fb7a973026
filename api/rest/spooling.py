"""Keeps a large answer in a temporary file while it is sent, so that a slow reader holds little memory."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import ExitStack, suppress
from typing import IO, Any

from litestar import Response
from litestar.background_tasks import BackgroundTask
from litestar.response import Stream

MAX_BYTES_IN_MEMORY = 256 * 1024
CHUNK_BYTES = 64 * 1024


def spooled(response: Response[Any]) -> Response[Any]:
    """The same answer, sent from an unnamed file if it is large."""
    if isinstance(response, Stream) or len(response.content) <= MAX_BYTES_IN_MEMORY:
        return response
    # A container may have no writable folder. The answer is then sent from memory.
    with suppress(OSError), ExitStack() as cleanup:
        file = cleanup.enter_context(tempfile.TemporaryFile())
        file.write(response.content)
        file.seek(0)
        return Stream(
            _chunks(file),
            status_code=response.status_code,
            media_type=response.media_type,
            headers={**response.headers, "Content-Length": str(len(response.content))},
            background=BackgroundTask(cleanup.pop_all().close),
        )
    return response


async def _chunks(file: IO[bytes]) -> AsyncIterator[bytes]:
    while chunk := file.read(CHUNK_BYTES):
        yield chunk
