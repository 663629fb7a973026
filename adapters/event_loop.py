"""`run(coroutine)` uses uvloop, which is faster, and asyncio's own loop on platforms that uvloop lacks."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar

__all__ = ["run", "run_in_thread"]
Result = TypeVar("Result")

if TYPE_CHECKING:
    from asyncio import run
else:
    try:
        from uvloop import run
    except ModuleNotFoundError:
        from asyncio import run


def run_in_thread(work: Coroutine[Any, Any, Result]) -> Result:
    """For sync code that an application calls, whose own thread may already have an event loop running."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()
