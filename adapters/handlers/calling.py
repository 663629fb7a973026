"""Calls an application's code so that nothing it does can hold up the worker.

Each plain handler has daemon threads of its own. Async handlers share an event loop that is not the worker's,
in case one of them blocks.
"""

import asyncio
import inspect
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache
from typing import Any

from rowcast.adapters.handlers.failures import Overdue
from rowcast.adapters.handlers.threads import Crashed, HandlerThreads


@contextmanager
def blaming_handler() -> Iterator[None]:
    """Treats any exception in the block, such as a timeout, as the handler's, by wrapping it in Crashed."""
    try:
        yield
    except Crashed:
        raise
    except Exception as error:
        raise Crashed(error) from None


@cache
def application_loop() -> asyncio.AbstractEventLoop:
    """The loop for async handlers. There is only one, as an application's clients are tied to a loop."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="rowcast-app", daemon=True).start()
    return loop


def is_async(call: Callable[..., Any]) -> bool:
    return any(map(inspect.iscoroutinefunction, (call, inspect.unwrap(call), type(call).__call__)))


class Invoker:
    """Calls one handler, with a timeout. It refuses new calls while `most_overdue` timed-out ones run on."""

    def __init__(self, timeout: float, most_overdue: int, loop: asyncio.AbstractEventLoop | None) -> None:
        self.timeout = timeout
        self._most_overdue = most_overdue
        self._loop = loop
        self._overdue: set[Future[Any]] = set()
        self._threads = HandlerThreads()

    async def in_thread(self, work: Callable[[], Any]) -> Any:
        ending = self._new_ending()
        self._threads.start(work, ending)
        return await self._wait(ending)

    async def on_loop(self, work: Callable[[], Coroutine[Any, Any, Any]]) -> Any:
        ending, given_up = self._new_ending(), threading.Event()

        async def run() -> None:
            try:
                # If another handler blocked the loop, this call may have timed out before it could start.
                ending.set_result(None if given_up.is_set() else await work())
            except BaseException as error:
                ending.set_exception(Crashed(error))

        running = asyncio.run_coroutine_threadsafe(run(), self._loop or application_loop())
        try:
            return await self._wait(ending)
        finally:
            given_up.set()
            running.cancel()

    def close(self) -> None:
        self._threads.close()

    def _new_ending(self) -> Future[Any]:
        self._overdue = {ending for ending in self._overdue if not ending.done()}
        if len(self._overdue) >= self._most_overdue:
            raise Overdue(f"It was not started, as {len(self._overdue)} earlier calls are still hanging.")
        ending: Future[Any] = Future()
        # A running future can't be cancelled, so after a timeout it stays undone until the call really ends.
        ending.set_running_or_notify_cancel()
        return ending

    async def _wait(self, ending: Future[Any]) -> Any:
        try:
            async with asyncio.timeout(self.timeout):
                return await asyncio.wrap_future(ending)
        except TimeoutError:
            self._overdue.add(ending)
            raise Overdue(f"It did not finish within {self.timeout:g} s.") from None
