"""Makes the attempts at a function's runs."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

from rowcast.adapters.delivering.services import Services
from rowcast.adapters.handlers.calling import Crashed, Invoker, blaming_handler, is_async
from rowcast.adapters.handlers.failures import Failure, Overdue, describe_failure
from rowcast.adapters.handlers.running_function import RunningFunction, running_as
from rowcast.adapters.handlers.transactions import Transactions
from rowcast.adapters.targets.flow.chains import add_transaction
from rowcast.adapters.targets.flow.runner import ActionRunner
from rowcast.core.delivery.attempts import DueDelivery, Outcome
from rowcast.core.events.event import LoggedEvent
from rowcast.core.flows.subscribers import FlowSubscriber
from rowcast.core.handlers.declarations import Function
from rowcast.core.handlers.events import Undecodable

logger = logging.getLogger(__name__)
_ERRORS: dict[type[BaseException], str] = {Overdue: "timeout", Undecodable: "undecodable"}
# These failures are faults in the function although it raised nothing, so `on_failure` is told of them too.
_MISTAKES = ("invalid_action", "depth_limit")


class FunctionCourier:
    def __init__(
        self,
        function: Function,
        subscriber: FlowSubscriber,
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
            outcome = await self._actions.run(delivery, partial(self._decide, delivery.event))
        except Crashed as crash:
            return self._failed(delivery, crash.error)
        if outcome.error in _MISTAKES:
            self._on_failure(Failure(f"{self._function.name}: {outcome.error_detail}"))
        return outcome

    async def _decide(self, event: LoggedEvent, chain_id: str) -> Sequence[object]:
        loop = asyncio.get_running_loop()
        additions: list[Future[None]] = []

        def add_to_chain(transaction_id: str) -> None:
            # The function can't wait for this, as it may be running on the same loop. If its events are
            # handled before this is done, each starts a new chain, which the limit on depth still ends.
            adding = add_transaction(self._services.database, chain_id, transaction_id)
            additions.append(asyncio.run_coroutine_threadsafe(adding, loop))

        running = RunningFunction(
            self._subscriber.id, self._function.name, event.store_id, event.depth + 1, chain_id, add_to_chain
        )
        with blaming_handler():
            returned = await self._call(event, running)
        # The function has done its work, so a failure here is no reason to call it again.
        await asyncio.gather(*map(asyncio.wrap_future, additions), return_exceptions=True)
        if returned is None:
            return []
        return returned if isinstance(returned, list | tuple) else [returned]

    async def _call(self, event: LoggedEvent, running: RunningFunction) -> Any:
        function = self._function
        argument = function.decode(event)
        with running_as(running):
            if function.takes_connection:
                url = self._services.settings.database_url
                return await self._transactions.call(
                    url, self._invoker, running.opening(), function.call, argument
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
