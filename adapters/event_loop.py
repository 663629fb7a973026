"""`run(coroutine)` uses uvloop, which is faster, and asyncio's own loop on platforms that uvloop lacks."""

from typing import TYPE_CHECKING

__all__ = ["run"]

if TYPE_CHECKING:
    from asyncio import run
else:
    try:
        from uvloop import run
    except ModuleNotFoundError:
        from asyncio import run
