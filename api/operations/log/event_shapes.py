"""What reading the log gives. The Python client imports this, so it needs no database."""

from typing import Annotated

from msgspec import Meta

from rowcast.api.operations.base.inputs import Output
from rowcast.core.events.event import ShownEvent


class EventPage(Output):
    events: list[ShownEvent]
    next_cursor: Annotated[
        str | None,
        Meta(description="The next `since`, or else the next `before`. A short page may have one."),
    ]
