"""The standard streams, for an agent that starts Rowcast as its own child process."""

import asyncio
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any, cast

from mcp.server.stdio import stdio_server

from rowcast.api.mcp.arguments import wrap_arguments
from rowcast.api.mcp.server import create_server
from rowcast.api.operations.access.tokens import authenticate
from rowcast.api.operations.base.context import Runtime


async def serve_stdio(runtime: Runtime, token: str) -> None:
    """Serves until the input ends. The token is looked up for every call, so revoking it takes effect."""
    server = create_server(runtime, partial(authenticate, runtime, token))
    # The SDK only iterates over its input.
    async with stdio_server(stdin=cast(Any, _input_lines())) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


async def _input_lines() -> AsyncIterator[str]:
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes] = asyncio.Queue()

    def read() -> None:
        # Not sys.stdin's own buffer: Python aborts at exit if a thread is still inside that.
        with open(sys.stdin.fileno(), "rb", closefd=False) as stdin, suppress(RuntimeError):
            for line in chain(stdin, [b""]):
                loop.call_soon_threadsafe(lines.put_nowait, line)

    # A daemon thread, because an executor's thread blocked on input would keep the process from exiting.
    threading.Thread(target=read, daemon=True).start()
    while line := await lines.get():
        if line.strip():
            yield wrap_arguments(line).decode(errors="replace")
