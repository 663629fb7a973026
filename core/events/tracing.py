"""The W3C trace context that an event's `context` may hold."""

import re

import msgspec

from rowcast.core.events.event import RawEvent

# Version, trace id, parent id and flags. Version ff and an id of zeros are invalid.
_TRACEPARENT = re.compile(r"(?!ff)[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}")


class _Traced(msgspec.Struct):
    traceparent: str = ""


_decode = msgspec.json.Decoder(_Traced).decode


def traceparent_of(event: RawEvent) -> str | None:
    """The value for a `traceparent` header, if the event's context has a valid one."""
    if event.context is msgspec.UNSET:
        return None
    try:
        found = _decode(event.context).traceparent
    except msgspec.DecodeError:
        return None
    return found if _TRACEPARENT.fullmatch(found) else None
