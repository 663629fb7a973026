"""The threads on which one plain handler runs.

They are reused, because libraries keep a connection for each thread. A ThreadPoolExecutor won't do: it fills
up with calls that hang, and Python waits for its threads at exit.
"""

import contextvars
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

IDLE_SECONDS = 60.0
_CLOSING_SECONDS = 5.0

_Call = tuple[contextvars.Context, Callable[[], Any], Future[Any]]
# None tells the thread to end.
_Mailbox = SimpleQueue[_Call | None]


class Crashed(Exception):
    """Wraps what a handler raised. Unwrapped, a SystemExit or a CancelledError would stop the worker."""

    def __init__(self, error: BaseException) -> None:
        self.error = error


class HandlerThreads:
    """Starts a thread only when none is idle, so one that hangs is replaced by the next call."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        # The last to become idle is used first, so that spare threads stay idle long enough to end.
        self._idle: dict[_Mailbox, threading.Thread] = {}
        self._close_count = 0

    def start(self, work: Callable[[], Any], ending: Future[Any]) -> None:
        """Runs `work` in a copy of the caller's context, and gives `ending` its result or a Crashed."""
        with self._lock:
            if self._idle:
                mailbox, _ = self._idle.popitem()
            else:
                mailbox = SimpleQueue()
                arguments = (mailbox, self._close_count)
                threading.Thread(target=self._serve, args=arguments, name="rowcast-call", daemon=True).start()
            mailbox.put((contextvars.copy_context(), work, ending))

    def close(self) -> None:
        """Ends the idle threads now, and the others after their calls. Later calls get new threads."""
        with self._lock:
            idle, self._idle = self._idle, {}
            self._close_count += 1
        for mailbox in idle:
            mailbox.put(None)
        for thread in idle.values():
            thread.join(_CLOSING_SECONDS)

    def _serve(self, mailbox: _Mailbox, close_count: int) -> None:
        while call := self._next_call(mailbox):
            context, work, ending = call
            result, crash = None, None
            _release_django_connections()
            try:
                result = context.run(work)
            except BaseException as error:
                crash = Crashed(error)
            _release_django_connections()
            # The thread is idle before the caller hears, or the caller's next call would start another.
            with self._lock:
                if close_count == self._close_count:
                    self._idle[mailbox] = threading.current_thread()
                else:
                    mailbox.put(None)
            if crash:
                ending.set_exception(crash)
            else:
                ending.set_result(result)
        _release_django_connections(everything=True)

    def _next_call(self, mailbox: _Mailbox) -> _Call | None:
        try:
            return mailbox.get(timeout=IDLE_SECONDS)
        except Empty:
            with self._lock:
                was_idle = self._idle.pop(mailbox, None)
            return None if was_idle else mailbox.get()


def _release_django_connections(*, everything: bool = False) -> None:
    """Does for this thread what Django does around a request, if the application has loaded Django.

    Any App's function may use the ORM, and its thread would otherwise keep a broken connection for good.
    """
    database, configuration = sys.modules.get("django.db"), sys.modules.get("django.conf")
    # A connection that can't be closed is no reason to fail a call, or to lose its result.
    with suppress(Exception):
        if database and configuration and configuration.settings.configured:
            (database.connections.close_all if everything else database.close_old_connections)()
