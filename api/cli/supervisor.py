"""Keeps several worker processes running."""

import asyncio
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from rowcast.core.settings import Settings

logger = logging.getLogger(__name__)
RESTART_SECONDS = 2


async def supervise(settings: Settings, arguments: Sequence[str], count: int, stop: asyncio.Event) -> None:
    """Runs `count` copies of `rowcast ARGUMENTS`, which must stop when their standard input closes."""
    # The URLs go in the environment, as a command line would show the password to every user of the machine.
    environment = os.environ | {
        "ROWCAST_DATABASE_URL": settings.database_url,
        "ROWCAST_LISTEN_URL": settings.listen_url or "",
        "ROWCAST_DATABASE_URL_FILE": "",
        "ROWCAST_LISTEN_URL_FILE": "",
    }
    command = [sys.executable, "-P", "-m", "rowcast.api.cli", *arguments]
    async with asyncio.TaskGroup() as children:
        for _ in range(count):
            children.create_task(_keep_running(command, environment, stop))


async def _keep_running(command: list[str], environment: dict[str, str], stop: asyncio.Event) -> None:
    while not stop.is_set():
        child = await asyncio.create_subprocess_exec(*command, env=environment, stdin=asyncio.subprocess.PIPE)
        logger.info("Worker process started", extra={"pid": child.pid})
        stopping = asyncio.create_task(_ask_to_stop(child, stop))
        try:
            status = await child.wait()
        finally:
            stopping.cancel()
            if child.returncode is None:
                child.kill()
        if not stop.is_set():
            logger.warning("Worker process ended; restarting it", extra={"pid": child.pid, "status": status})
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), RESTART_SECONDS)


async def _ask_to_stop(child: asyncio.subprocess.Process, stop: asyncio.Event) -> None:
    await stop.wait()
    assert child.stdin
    child.stdin.close()
