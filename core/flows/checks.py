"""Refuses a trigger or an action that could not work, naming the action's index and field."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, get_args

import msgspec

from rowcast.core import exact_json
from rowcast.core.errors import InvalidInput
from rowcast.core.events.bus_topics import check_bus_topic
from rowcast.core.events.event import LONGEST_HOLD
from rowcast.core.events.topics import check_pattern, check_topics, check_type
from rowcast.core.filters import compile_filter
from rowcast.core.flows.mail import read_address, split_recipients
from rowcast.core.flows.shapes import (
    MAX_ACTIONS,
    Action,
    Email,
    EventTrigger,
    HttpAction,
    Note,
    Publish,
    Tag,
    Trigger,
    Wait,
    listed,
)
from rowcast.core.flows.smtp_settings import SmtpSettings
from rowcast.core.flows.templates import MAX_PATHS, Parser, Template, literal, map_texts, one_line
from rowcast.core.settings import Settings
from rowcast.core.webhooks.outbound import OutboundPolicy
from rowcast.core.webhooks.request_headers import check_bearer

LONGEST_TAG = 100
# This is the most that an event can hold.
LARGEST_PAYLOAD = 32_000
# This is limited because every run in progress keeps a copy of its actions.
LARGEST_ACTIONS = 256_000


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """Names `field` as the place of any InvalidInput that the block raises."""
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{field}: {error.message}", field=field, position=error.position) from None


def read_tag(text: str) -> str:
    if len(tag := one_line(text)) > LONGEST_TAG:
        raise InvalidInput(f"A tag can have at most {LONGEST_TAG} characters.")
    return tag


def check_trigger(trigger: Trigger) -> None:
    if isinstance(trigger, EventTrigger):
        with blaming("trigger.topics"):
            check_topics(trigger.topics)
    else:
        with blaming("trigger.topic"):
            check_bus_topic(trigger.topic)
        with blaming("trigger.eventType"):
            check_pattern(trigger.event_type)
    with blaming("trigger.filter"):
        compile_filter(trigger.filter)


def read_actions(given: Any) -> list[Action]:
    """Converts Structs or dicts to actions, checking the limits that the action types declare."""
    try:
        document = exact_json.encode(given)
        if b"\\u0000" in document.replace(b"\\\\", b""):
            raise InvalidInput("actions: Text can't hold a NUL character.", field="actions")
        return msgspec.convert(exact_json.decode(document), list[Action])
    except msgspec.ValidationError as error:
        complaint, _, path = str(error).partition(" - at `$")
        field = "actions" + path.rstrip("`")
        if complaint.startswith("Invalid value"):
            complaint = f"Use one of: {', '.join(kind.__struct_config__.tag for kind in get_args(Action))}"
        raise InvalidInput(f"{field}: {complaint}.", field=field) from None
    except (TypeError, ValueError, RecursionError, msgspec.EncodeError):
        message = "actions: Return None, or actions that hold only what can be written as JSON."
        raise InvalidInput(message, field="actions") from None


@dataclass(frozen=True)
class ActionChecker:
    settings: Settings
    policy: OutboundPolicy
    parse: Parser

    def check(self, actions: Sequence[Action]) -> None:
        with blaming("actions"):
            if not 1 <= len(actions) <= MAX_ACTIONS:
                raise InvalidInput(f"Give 1 to {MAX_ACTIONS} actions, not {len(actions)}.")
            if len(exact_json.encode(actions)) > LARGEST_ACTIONS:
                raise InvalidInput(f"Together they can be at most {LARGEST_ACTIONS:,} bytes of JSON.")
        waited = 0.0
        for index, action in enumerate(actions):
            at = f"actions[{index}]"
            with blaming(f"{at}.id"):
                if action.id and any(other.id == action.id for other in actions[:index]):
                    raise InvalidInput("An earlier action has this id. Leave it out for a new action.")
            match action:
                case Email():
                    self._check_email(action, at)
                case Note():
                    self._parse(action.text, f"{at}.text")
                case Tag():
                    self._check_tags(action, at)
                case HttpAction():
                    self._check_request(action, at)
                case Publish():
                    self._check_publish(action, at)
                case Wait():
                    waited += action.seconds
                    self._check_wait(action, waited, at)

    def _parse(self, text: str, field: str, *, in_payload: bool = False) -> Template:
        with blaming(field):
            return self.parse(text, in_payload=in_payload)

    @contextmanager
    def _checking(self, field: str, expected: str) -> Iterator[None]:
        """Like `blaming`, for checks whose errors quote the value.

        A function's actions may hold row data, and their errors are stored, so those get a neutral message.
        """
        with blaming(field):
            try:
                yield
            except InvalidInput:
                if self.parse is literal:
                    raise InvalidInput(f"This is not {expected}.") from None
                raise

    def _check_email(self, action: Email, at: str) -> None:
        with blaming(f"{at}.to"):
            for _, address in split_recipients(action.to, self.parse):
                if (fixed := _fixed_text(address)) is not None:
                    read_address(fixed)
        for field in ("subject", "text", "html"):
            self._parse(getattr(action, field) or "", f"{at}.{field}")
        with blaming(f"{at}.type"):
            SmtpSettings.of(self.settings)

    def _check_tags(self, action: Tag, at: str) -> None:
        with blaming(f"{at}.add"):
            if not action.add and not action.remove:
                raise InvalidInput("Name a tag to add or to remove.")
        for field, tags in (("add", action.add), ("remove", action.remove)):
            for index, tag in enumerate(listed(tags)):
                with blaming(f"{at}.{field}[{index}]"):
                    if (fixed := _fixed_text(self.parse(tag))) is not None and not read_tag(fixed):
                        raise InvalidInput("The tag is blank.")

    def _check_request(self, action: HttpAction, at: str) -> None:
        with blaming(f"{at}.url"):
            if "{{" in action.url:
                raise InvalidInput("A URL takes no paths. The request's body holds the event.")
            self.policy.check_url(action.url)
        if isinstance(action.bearer, str):
            with blaming(f"{at}.bearer"):
                if "{{" in action.bearer:
                    raise InvalidInput("A bearer takes no paths or named secrets. Give the token itself.")
                check_bearer(action.bearer, "bearer")

    def _check_publish(self, action: Publish, at: str) -> None:
        with self._checking(f"{at}.topic", "a bus topic such as infra.alerts"):
            if (topic := _fixed_text(self.parse(action.topic))) is not None:
                check_bus_topic(topic)
        with self._checking(f"{at}.eventType", "an event type such as order.paid"):
            if (event_type := _fixed_text(self.parse(action.event_type))) is not None:
                check_type(event_type)
        readers: list[object] = []
        with blaming(f"{at}.payload"):
            if len(exact_json.encode(action.payload)) > LARGEST_PAYLOAD:
                raise InvalidInput(f"A payload can be at most {LARGEST_PAYLOAD:,} bytes of JSON.")
        map_texts(
            action.payload,
            lambda text, field: readers.extend(self._parse(text, field, in_payload=True).readers),
            f"{at}.payload",
        )
        with blaming(f"{at}.payload"):
            if len(readers) > MAX_PATHS:
                raise InvalidInput(f"A payload can hold at most {MAX_PATHS} paths.")

    def _check_wait(self, action: Wait, waited: float, at: str) -> None:
        if (kept_days := self.settings.event_retention_days) is not None:
            kept_days += LONGEST_HOLD.days
        with blaming(f"{at}.seconds"):
            if kept_days is not None and waited >= kept_days * 86400:
                raise InvalidInput(
                    f"A run must end within {kept_days:g} days, after which its event is gone. "
                    "Wait less, or raise ROWCAST_EVENT_RETENTION_DAYS."
                )
        if action.cancel_on:
            with self._checking(f"{at}.cancelOn.topics", "a list of topic patterns such as order.*"):
                check_topics(action.cancel_on.topics)
            with self._checking(f"{at}.cancelOn.filter", "a valid filter"):
                compile_filter(action.cancel_on.filter)


def _fixed_text(template: Template) -> str | None:
    """The text of a template with no paths. Any other gives None, as it can be checked only in a run."""
    return None if template.readers else "".join(map(str, template.parts))
