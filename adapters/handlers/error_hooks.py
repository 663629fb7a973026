"""Tells an application's `on_error` hooks what its handlers raised."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from rowcast.adapters.handlers.calling import Invoker, is_async
from rowcast.adapters.handlers.failures import Overdue
from rowcast.adapters.handlers.threads import Crashed
from rowcast.core.events.event import LoggedEvent
from rowcast.core.handlers.events import decode_event

logger = logging.getLogger(__name__)
TIMEOUT_SECONDS = 5
_MOST_OVERDUE_CALLS = 32


class ErrorHooks:
    """A hook that raises or hangs is logged, and changes nothing about the attempt."""

    def __init__(
        self,
        hooks: Sequence[Callable[..., Any]],
        loop: asyncio.AbstractEventLoop | None,
        on_failure: Callable[[BaseException], None],
    ) -> None:
        self._hooks = hooks
        self._on_failure = on_failure
        self.invoker = Invoker(TIMEOUT_SECONDS, _MOST_OVERDUE_CALLS, loop)

    async def report(self, error: BaseException, event: LoggedEvent | None) -> None:
        self._on_failure(error)
        for hook in self._hooks:
            start = self.invoker.on_loop if is_async(hook) else self.invoker.in_thread
            try:
                await start(partial(_call, hook, error, event))
            except (Crashed, Overdue) as fault:
                cause = fault.error if isinstance(fault, Crashed) else fault
                logger.warning("An on_error hook failed", extra={"exception": type(cause).__name__})


def _call(hook: Callable[..., Any], error: BaseException, event: LoggedEvent | None) -> Any:
    return hook(error, event and decode_event(event))
