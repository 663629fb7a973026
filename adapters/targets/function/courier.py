"""Makes the attempts at a function's runs."""

import asyncio
import logging
from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

from rowcast.adapters.delivering.services import Services
from rowcast.adapters.handlers.calling import Invoker, blaming_handler, is_async
from rowcast.adapters.handlers.error_hooks import ErrorHooks
from rowcast.adapters.handlers.failures import Failure, Overdue, Retry, describe_failure
from rowcast.adapters.handlers.running_function import RunningFunction, running_as
from rowcast.adapters.handlers.threads import Crashed
from rowcast.adapters.handlers.transactions import Transactions
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.targets.flow.chains import add_transaction
from rowcast.adapters.targets.flow.runner import ActionRunner
from rowcast.core.delivery.attempts import DueDelivery, Outcome
from rowcast.core.events.event import LoggedEvent
from rowcast.core.flows.subscribers import FlowSubscriber
from rowcast.core.handlers.declarations import Function
from rowcast.core.handlers.events import Undecodable

logger = logging.getLogger(__name__)
_ERRORS: dict[type[BaseException], str] = {Overdue: "timeout", Undecodable: "undecodable"}
# These failures are faults in the function although it raised nothing, so the error hooks hear of them too.
_MISTAKES = ("invalid_action", "depth_limit")


class FunctionCourier:
    def __init__(
        self,
        function: Function,
        subscriber: FlowSubscriber,
        services: Services,
        invoker: Invoker,
        transactions: Transactions,
        errors: ErrorHooks,
    ) -> None:
        self._function = function
        self._subscriber = subscriber
        self._services = services
        self._invoker = invoker
        self._transactions = transactions
        self._errors = errors
        self._actions = ActionRunner(subscriber, services)

    async def attempt(self, delivery: DueDelivery) -> Outcome:
        try:
            outcome = await self._actions.run(delivery, partial(self._decide, delivery.event))
        except Crashed as crash:
            if isinstance(crash.error, Retry):
                return await self._postponed(delivery, crash.error)
            return await self._failed(delivery, crash.error)
        if outcome.error in _MISTAKES:
            mistake = Failure(f"{self._function.name}: {outcome.error_detail}")
            await self._errors.report(mistake, delivery.event)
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
            if function.takes_connection or self._transactions.covers_every_call:
                url = self._services.settings.database_url
                return await self._transactions.call(
                    url, self._invoker, running.opening(), function.call, argument
                )
            start = self._invoker.on_loop if is_async(function.call) else self._invoker.in_thread
            return await start(lambda: function.call(argument))

    async def _postponed(self, delivery: DueDelivery, retry: Retry) -> Outcome:
        # The next call is a first attempt again, which would count the run in its chain a second time.
        if delivery.event.depth and not delivery.attempt:
            async with self._services.database.connection() as connection:
                await connection.execute(
                    load_queries("functions")["uncount_run"], {"event_id": delivery.event.id}
                )
        return Outcome(wait_seconds=retry.after)

    async def _failed(self, delivery: DueDelivery, error: BaseException) -> Outcome:
        await self._errors.report(error, delivery.event)
        fields = {"function": self._function.name, "delivery": delivery.id, "exception": type(error).__name__}
        logger.warning("A function failed", extra=fields)
        return Outcome(
            _ERRORS.get(type(error), "exception"),
            error_detail=describe_failure(error),
            final=isinstance(error, Failure) and not error.retry,
        )
