"""Public events: what an exposure lets a team's customers see of an event."""

from typing import ClassVar, NamedTuple

import msgspec

from rowcast.core.events.event import LoggedEvent, RawEvent


class RawPublicEvent(msgspec.Struct, rename="camel", gc=False):
    """An event for a team's customers. `data`, `changed` and `previous` hold only its exposure's fields."""

    id: str
    type: str
    resource: str
    resource_id: str | None
    occurred_at: str
    data: msgspec.Raw
    changed: list[str]
    previous: msgspec.Raw
    truncated: bool


class LoggedPublicEvent(LoggedEvent):
    """A public event as `rowcast.public_event_json` gives it.

    Its actor, table and transaction id are blank. Nothing private is in it, so no filter, template or
    envelope can reveal anything.
    """

    is_public: ClassVar[bool] = True
    is_test: bool = False

    def for_customers(self) -> RawPublicEvent:
        return RawPublicEvent(*(getattr(self, name) for name in RawPublicEvent.__struct_fields__))


class Origin(NamedTuple):
    """What routing needs of the event that a public one was made from. It is never shown."""

    transaction_id: str
    resource: str
    resource_id: str | None


class SampleEvent(NamedTuple):
    """What a test sends to a public subscription."""

    type: str
    resource_id: str | None
    data: str


def as_shown(event: LoggedEvent) -> RawEvent | RawPublicEvent:
    """The shape that readers get, for an event of either log."""
    return event.for_customers() if isinstance(event, LoggedPublicEvent) else event.public()
