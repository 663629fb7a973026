"""An event as the log holds it, and the store it belongs to."""

from datetime import timedelta
from typing import Annotated, ClassVar, Literal

import msgspec

DEFAULT_STORE = "default"
# Holds the events and echoes of subscriptions to all stores. It has no tokens, so only operators reach it.
OPERATORS_STORE = "rowcast:operators"
ROW_VERBS = ("created", "updated", "deleted")
# An event's `data` and `previous` are cut to fit in this together.
MAX_EVENT_BYTES = 32 * 1024
# How long an event may be kept past its retention, while a pending delivery or a projection needs it.
LONGEST_HOLD = timedelta(days=30)
_AN_OBJECT = msgspec.Meta(extra_json_schema={"type": "object"})


class Store(msgspec.Struct, frozen=True):
    id: str
    name: str
    source: str
    mode: Literal["live", "test"]


class _OptionalFields(msgspec.Struct, kw_only=True, gc=False):
    """Only keyword-only fields can have a default and still be followed by a subclass's required ones."""

    # Left out of the JSON unless the event's transaction called `set_context`.
    context: Annotated[msgspec.Raw, _AN_OBJECT] | msgspec.UnsetType = msgspec.UNSET


class RawEvent(_OptionalFields, rename="camel"):
    """The public shape. `data` and `previous` stay undecoded, so that no digit passes through a float."""

    id: str
    type: str
    resource: str
    resource_id: str | None
    occurred_at: str
    actor: str
    data: msgspec.Raw
    changed: list[str]
    previous: msgspec.Raw
    table: str | None
    transaction_id: str
    truncated: bool


class ShownEvent(RawEvent):
    """An event as the API shows it. `actorName` and `aliasOf` are left out unless it has them."""

    actor_name: str | msgspec.UnsetType = msgspec.UNSET
    alias_of: str | msgspec.UnsetType = msgspec.UNSET


class LoggedEvent(RawEvent):
    """An event as `rowcast.event_json` gives it, with the extra fields that routing and envelopes need."""

    # Which of the two logs it is in. See `public.py`.
    is_public: ClassVar[bool] = False

    store_id: str
    actor_name: str | None = None
    number: str | None = None
    display_name: str | None = None
    bus_topic: str | None = None
    alias_of: str | None = None
    depth: int = 0
    # For an alias, the type of the event that it renames.
    aliased_type: str | None = None

    def public(self) -> ShownEvent:
        return ShownEvent(
            **{name: getattr(self, name) for name in RawEvent.__struct_fields__},
            actor_name=self.actor_name or msgspec.UNSET,
            alias_of=self.alias_of or msgspec.UNSET,
        )
