"""Calls an application's code so that nothing it does can hold up the worker.

A plain function gets a daemon thread of its own: a pool would fill up with those that hang, and be waited
for at exit. Async functions share an event loop other than the worker's, in case one of them blocks.
"""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache
from typing import Any

from rowcast.adapters.handlers.failures import Overdue


class Crashed(Exception):
    """Carries what a handler raised, as a SystemExit or a cancellation would end its loop or task."""

    def __init__(self, error: BaseException) -> None:
        self.error = error


@contextmanager
def blaming_handler() -> Iterator[None]:
    """Whatever goes wrong in the block, such as a timeout, comes out as Crashed."""
    try:
        yield
    except Crashed:
        raise
    except Exception as error:
        raise Crashed(error) from None


@cache
def application_loop() -> asyncio.AbstractEventLoop:
    """One for the process, so that an application's async clients and pools stay usable."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="rowcast-app", daemon=True).start()
    return loop


def is_async(call: Callable[..., Any]) -> bool:
    return any(map(inspect.iscoroutinefunction, (call, inspect.unwrap(call), type(call).__call__)))


class Invoker:
    """Makes one handler's calls. While `most_overdue` are running past their time, it starts no more."""

    def __init__(self, timeout: float, most_overdue: int, loop: asyncio.AbstractEventLoop | None) -> None:
        self.timeout = timeout
        self._most_overdue = most_overdue
        self._loop = loop
        self._overdue: set[Future[Any]] = set()

    async def in_thread(self, work: Callable[[], Any]) -> Any:
        ending = self._new_ending()

        def run() -> None:
            try:
                ending.set_result(work())
            except BaseException as error:
                ending.set_exception(Crashed(error))

        threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
        return await self._wait(ending)

    async def on_loop(self, work: Callable[[], Coroutine[Any, Any, Any]]) -> Any:
        ending, given_up = self._new_ending(), threading.Event()

        async def run() -> None:
            try:
                # A loop that was blocked comes to this call only after its time.
                ending.set_result(None if given_up.is_set() else await work())
            except BaseException as error:
                ending.set_exception(Crashed(error))

        running = asyncio.run_coroutine_threadsafe(run(), self._loop or application_loop())
        try:
            return await self._wait(ending)
        finally:
            given_up.set()
            running.cancel()

    def _new_ending(self) -> Future[Any]:
        self._overdue = {ending for ending in self._overdue if not ending.done()}
        if len(self._overdue) >= self._most_overdue:
            raise Overdue(f"It was not started, as {len(self._overdue)} earlier calls are still hanging.")
        ending: Future[Any] = Future()
        # From here on it can't be cancelled, so it is done only when the work has really ended.
        ending.set_running_or_notify_cancel()
        return ending

    async def _wait(self, ending: Future[Any]) -> Any:
        try:
            async with asyncio.timeout(self.timeout):
                return await asyncio.wrap_future(ending)
        except TimeoutError:
            self._overdue.add(ending)
            raise Overdue(f"It did not finish within {self.timeout:g} s.") from None
