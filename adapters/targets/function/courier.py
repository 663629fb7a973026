"""Makes the attempts at a function's runs."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

from rowcast.adapters.delivering.services import Services
from rowcast.adapters.handlers.calling import Crashed, Invoker, blaming_handler, is_async
from rowcast.adapters.handlers.failures import Failure, Overdue, describe_failure
from rowcast.adapters.handlers.running_function import RunningFunction, running_as
from rowcast.adapters.handlers.transactions import Transactions
from rowcast.adapters.targets.flow.runner import ActionRunner
from rowcast.core.delivery.attempts import DueDelivery, Outcome
from rowcast.core.delivery.subscribers import Subscriber
from rowcast.core.events.event import LoggedEvent
from rowcast.core.handlers.declarations import Function
from rowcast.core.handlers.events import Undecodable

logger = logging.getLogger(__name__)
_ERRORS: dict[type[BaseException], str] = {Overdue: "timeout", Undecodable: "undecodable"}
# Failures of a run that are faults in the code, though it raised nothing.
_MISTAKES = ("invalid_action", "depth_limit")


class FunctionCourier:
    def __init__(
        self,
        function: Function,
        subscriber: Subscriber,
        services: Services,
        invoker: Invoker,
        transactions: Transactions,
        on_failure: Callable[[BaseException], None],
    ) -> None:
        self._function = function
        self._subscriber = subscriber
        self._services = services
        self._invoker = invoker
        self._transactions = transactions
        self._on_failure = on_failure
        self._actions = ActionRunner(subscriber, services)

    async def attempt(self, delivery: DueDelivery) -> Outcome:
        try:
            outcome = await self._actions.run(delivery, lambda: self._decide(delivery.event))
        except Crashed as crash:
            return self._failed(delivery, crash.error)
        if outcome.error in _MISTAKES:
            self._on_failure(Failure(f"{self._function.name}: {outcome.error_detail}"))
        return outcome

    async def _decide(self, event: LoggedEvent) -> Sequence[object]:
        with blaming_handler():
            returned = await self._call(event)
        if returned is None:
            return []
        return returned if isinstance(returned, list | tuple) else [returned]

    async def _call(self, event: LoggedEvent) -> Any:
        function = self._function
        argument = function.decode(event)
        running = RunningFunction(self._subscriber.id, function.name, event.store_id, event.depth + 1)
        with running_as(running):
            if function.takes_connection:
                url = self._services.settings.database_url
                return await self._transactions.call(
                    url, self._invoker, running.attribution(), function.call, argument
                )
            start = self._invoker.on_loop if is_async(function.call) else self._invoker.in_thread
            return await start(lambda: function.call(argument))

    def _failed(self, delivery: DueDelivery, error: BaseException) -> Outcome:
        self._on_failure(error)
        fields = {"function": self._function.name, "delivery": delivery.id, "exception": type(error).__name__}
        logger.warning("A function failed", extra=fields)
        return Outcome(
            _ERRORS.get(type(error), "exception"),
            error_detail=describe_failure(error),
            final=isinstance(error, Failure) and not error.retry,
        )
