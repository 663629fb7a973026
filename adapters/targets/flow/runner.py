"""Takes a run through its actions: a flow's, or those that a function returns."""

from collections.abc import Awaitable, Callable, Sequence

import msgspec

from rowcast.adapters.delivering.services import Services
from rowcast.adapters.targets.flow.effects import Effects
from rowcast.adapters.targets.flow.run import Overtaken, Run
from rowcast.core import exact_json
from rowcast.core.delivery.attempts import DueDelivery, Outcome
from rowcast.core.delivery.retries import RetryPolicy
from rowcast.core.delivery.subscribers import Subscriber
from rowcast.core.errors import InvalidInput
from rowcast.core.events.event import LoggedEvent
from rowcast.core.flows import MAX_DEPTH, Action
from rowcast.core.flows.checks import ActionChecker, read_actions
from rowcast.core.flows.edits import still_to_do
from rowcast.core.flows.templates import literal, parse_template
from rowcast.core.webhooks.outbound import OutboundPolicy

Decide = Callable[[], Awaitable[Sequence[object]]]


class ActionRunner:
    """For a flow this is the whole courier. A function's courier calls `run`."""

    def __init__(self, subscriber: Subscriber, services: Services) -> None:
        settings = services.settings
        self._subscriber = subscriber
        self._database = services.database
        self._flow_actions = msgspec.convert(exact_json.decode(subscriber.actions) or [], list[Action])
        parse = parse_template if subscriber.kind == "flow" else literal
        self._effects = Effects(subscriber, services, parse, self._flow_actions)
        self._checker = ActionChecker(settings, OutboundPolicy.from_settings(settings), parse)
        self._attempts = RetryPolicy.of(subscriber, settings.retry_schedule).attempts

    async def attempt(self, delivery: DueDelivery) -> Outcome:
        return await self.run(delivery, None)

    async def run(self, delivery: DueDelivery, decide: Decide | None) -> Outcome:
        """`decide` is called only until it has given actions. Its exceptions pass through."""
        if decide and (refusal := _too_deep(delivery.event)):
            return refusal
        run = Run(self._database, self._subscriber, delivery)
        if delivery.progress is None:
            if decide is None:
                run.progress.pin(self._flow_actions)
            elif returned := await decide():
                try:
                    self._checker.check(actions := read_actions(returned))
                except InvalidInput as error:
                    return Outcome("invalid_action", error_detail=error.message, final=True)
                run.progress.pin(actions)
            run.announce("started")
        try:
            # Only a retry by hand brings a run that has failed back to attempt 0.
            if delivery.attempt == 0 and run.progress.error and decide is None:
                await self._take_up_edits(run)
            return await self._go_on(run, is_last_attempt=delivery.attempt + 1 >= self._attempts)
        except Overtaken:
            return Outcome(wait_seconds=0)

    async def _take_up_edits(self, run: Run) -> None:
        progress = run.progress
        progress.error = None
        if (to_do := still_to_do(progress.actions, progress.index, self._flow_actions)) is not None:
            progress.pin(to_do)
            if progress.has_ended:
                await run.end()

    async def _go_on(self, run: Run, *, is_last_attempt: bool) -> Outcome:
        progress, last_status = run.progress, None
        while not progress.has_ended:
            index, action = progress.index, progress.actions[progress.index]
            try:
                outcome = _too_deep(run.event) or await self._effects.perform(run, action)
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


def _too_deep(event: LoggedEvent) -> Outcome | None:
    if event.depth < MAX_DEPTH:
        return None
    detail = f"This run would follow {MAX_DEPTH} others that each caused the next. Look for a loop."
    return Outcome("depth_limit", error_detail=detail, final=True)
