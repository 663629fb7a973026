"""Runs the application on uvicorn."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from litestar import Litestar

from rowcast.adapters.open_files import raise_open_file_limit
from rowcast.api.rest.connections import MAX_HEADER_BYTES, LimitedConnection
from rowcast.core.errors import Unavailable

SHUTDOWN_SECONDS = 10
# A load balancer answers 502 if the server closes an idle connection just as it is reused, so the balancer
# must be the one to close it. Balancers commonly keep them for between one and ten minutes.
KEEP_ALIVE_SECONDS = 620
# Without a limit, the kernel queues megabytes for each client that doesn't read.
KERNEL_UNSENT_BYTES = 128 * 1024


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leaves signals to the caller, which may have a worker to stop as well."""
        yield


@asynccontextmanager
async def serving(app: Litestar, listener: socket.socket) -> AsyncIterator[None]:
    """Serves on a bound socket for the length of the block, then lets running requests finish."""
    raise_open_file_limit()
    # Accepted connections inherit TCP_NODELAY. asyncio sets it only on sockets created with IPPROTO_TCP, and
    # without it each answer is delayed by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if hasattr(socket, "TCP_NOTSENT_LOWAT"):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, KERNEL_UNSENT_BYTES)
    config = uvicorn.Config(
        app,
        http=LimitedConnection,
        h11_max_incomplete_event_size=MAX_HEADER_BYTES - 1,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        lifespan="off",
        log_config=None,
        # An access log would print query strings, whose filters can hold row data.
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    server = _Server(config)
    async with app.lifespan():
        running = asyncio.create_task(server.serve([listener]))
        try:
            while not server.started:
                if (await asyncio.wait([running], timeout=0.005))[0]:
                    raise Unavailable("The HTTP server could not start.")
            yield
        finally:
            # uvicorn waits for open responses, so streams and long polls must end first.
            if "runtime" in app.state:
                app.state.runtime.watcher.release()
            server.should_exit = True
            await running
