"""Triggers and actions, as users write them."""

from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, UnsetType

from rowcast.core.routing.selectors import Filter, Topics

# A chain is an event's runs, the runs for the events that those cause, and so on. These limit how many steps
# it can take, and how many runs it can hold in all.
MAX_DEPTH = 10
MAX_RUNS_IN_CHAIN = 10_000
MAX_ACTIONS = 20
MAX_TAGS = 20
MAX_WAIT_SECONDS = 365 * 86400

Line = Annotated[str, Meta(min_length=1, max_length=1000)]
Text = Annotated[str, Meta(min_length=1, max_length=100_000)]
Tags = Annotated[list[Line], Meta(max_length=MAX_TAGS)] | Line
ActionId = Annotated[
    str,
    Meta(
        pattern=r"^[A-Za-z0-9_-]{1,64}$",
        description="Given by Rowcast if left out. Send it back in an edit, to say which action this is.",
    ),
]
Seconds = Annotated[int, Meta(ge=0, le=MAX_WAIT_SECONDS)] | Annotated[float, Meta(ge=0, le=MAX_WAIT_SECONDS)]


class _Part(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    pass


class EventTrigger(_Part, tag="event"):
    """Runs for each event that the topics and the filter select."""

    topics: Topics
    filter: Filter | None = None


class BusTrigger(_Part, tag="event_bus"):
    """Runs for events published to one bus topic."""

    topic: str
    event_type: Annotated[str, Meta(description="A type or a pattern.")] = "*"
    filter: Filter | None = None


class _Action(_Part, omit_defaults=True, kw_only=True):
    id: ActionId | None = None

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)


class Email(_Action, tag="email"):
    """Sends one mail."""

    to: Line | list[Line]
    subject: Line
    text: Text
    html: Text | None = None


class Note(_Action, tag="note"):
    """Attaches a note to the event's resource."""

    text: Text


class Tag(_Action, tag="tag"):
    """Removes tags from the event's resource, then adds others."""

    add: Tags = []
    remove: Tags = []


class HttpAction(_Action):
    url: str
    bearer: (
        Annotated[str, Meta(max_length=4000, description="Never shown. An edit that leaves it out keeps it.")]
        | UnsetType
        | None
    ) = UNSET
    bearer_set: Annotated[bool, Meta(description="Shown in place of the bearer.")] | UnsetType = UNSET

    def __repr__(self) -> str:
        return f"{type(self).__name__}(...)"


class Webhook(HttpAction, tag="webhook"):
    """Posts the event as a signed CloudEvent."""


class WakeAgent(HttpAction, tag="wake_agent"):
    """Posts the event as a signed CloudEvents batch of one."""


class Publish(_Action, tag="publish"):
    """Puts an event on a bus topic."""

    topic: Line
    event_type: Line
    payload: dict[str, Any] = {}


class CancelOn(_Part, omit_defaults=True):
    topics: Topics
    filter: Filter | None = None


class Wait(_Action, tag="wait"):
    """Pauses the run. With `cancelOn`, ends it if the same resource gets such an event first."""

    seconds: Seconds
    cancel_on: CancelOn | None = None


def listed(texts: str | list[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else texts


Trigger = EventTrigger | BusTrigger
Action = Email | Note | Tag | Webhook | WakeAgent | Publish | Wait
