"""Takes a run through its actions: a flow's, or those that a function returns."""

from collections.abc import Awaitable, Callable, Sequence

import msgspec

from rowcast.adapters.delivering.services import Services
from rowcast.adapters.targets.flow.chains import join_chain, refuse_if_too_deep
from rowcast.adapters.targets.flow.effects import Effects
from rowcast.adapters.targets.flow.run import Overtaken, Run
from rowcast.core import exact_json
from rowcast.core.delivery.attempts import DueDelivery, Outcome
from rowcast.core.delivery.retries import RetryPolicy
from rowcast.core.encryption import keyring_of
from rowcast.core.errors import InvalidInput
from rowcast.core.flows import Action, HttpAction
from rowcast.core.flows.checks import ActionChecker, read_actions
from rowcast.core.flows.subscribers import FlowSubscriber
from rowcast.core.flows.templates import literal, parse_template
from rowcast.core.webhooks.outbound import OutboundPolicy

# Calls a function, given the id of the run's chain, and gives the actions that it returned.
Decide = Callable[[str], Awaitable[Sequence[object]]]


class ActionRunner:
    """For a flow this is the whole courier. A function's courier calls `run`."""

    def __init__(self, subscriber: FlowSubscriber, services: Services) -> None:
        settings = services.settings
        self._subscriber = subscriber
        self._database = services.database
        self._keyring = keyring_of(settings)
        self._flow_actions = msgspec.convert(exact_json.decode(subscriber.actions) or [], list[Action])
        for action in self._flow_actions:
            if isinstance(action, HttpAction) and action.bearer:
                action.bearer = self._keyring.decrypt(action.bearer, subscriber.id)
        parse = parse_template if subscriber.kind == "flow" else literal
        self._effects = Effects(subscriber, services, parse, self._flow_actions)
        self._checker = ActionChecker(settings, OutboundPolicy.from_settings(settings), parse)
        self._attempts = RetryPolicy.of(subscriber, settings.retry_schedule).attempts

    async def attempt(self, delivery: DueDelivery) -> Outcome:
        return await self.run(delivery, None)

    async def run(self, delivery: DueDelivery, decide: Decide | None) -> Outcome:
        """Makes one attempt. `decide` is called unless an earlier one saved its actions, and may raise."""
        if decide and (refusal := refuse_if_too_deep(delivery.event)):
            return refusal
        run = Run(self._database, self._subscriber, delivery, self._keyring)
        if delivery.progress is None:
            if refusal := await join_chain(run, is_retry=delivery.attempt > 0):
                return refusal
            if decide is None:
                run.progress.pin(self._flow_actions)
            elif returned := await decide(run.chain_id):
                try:
                    self._checker.check(actions := read_actions(returned))
                except InvalidInput as error:
                    return Outcome("invalid_action", error_detail=error.message, final=True)
                run.progress.pin(actions)
            run.announce("started")
        try:
            # A run that has failed is at attempt 0 only after a manual retry, which applies the flow's edits.
            if delivery.attempt == 0 and run.progress.error and decide is None:
                await self._take_up_edits(run)
            return await self._go_on(run, is_last_attempt=delivery.attempt + 1 >= self._attempts)
        except Overtaken:
            return Outcome(wait_seconds=0)

    async def _take_up_edits(self, run: Run) -> None:
        run.progress.error = None
        run.progress.take_up(self._flow_actions)
        if run.progress.has_ended:
            await run.end()

    async def _go_on(self, run: Run, *, is_last_attempt: bool) -> Outcome:
        progress, last_status = run.progress, None
        while not progress.has_ended:
            if run.is_paused:
                return Outcome(wait_seconds=0)
            index, action = progress.index, progress.actions[progress.index]
            try:
                outcome = refuse_if_too_deep(run.event) or await self._effects.perform(run, action)
            except InvalidInput as error:
                outcome = Outcome("invalid_action", error_detail=error.message, final=True)
            if outcome is None:
                continue
            if outcome.wait_seconds is not None:
                return outcome
            if outcome.error:
                progress.error = outcome.error
                outcome.error_detail = (
                    f"actions[{index}] ({action.type}): {outcome.error_detail or outcome.error}"
                )
                if outcome.final or is_last_attempt:
                    run.announce("failed", action=index, error=outcome.error)
                await run.save()
                return outcome
            last_status = outcome.response_status or last_status
        return Outcome(response_status=last_status)
