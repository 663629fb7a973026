"""A public event as the client gives it."""

from datetime import datetime
from typing import Any

import msgspec

from rowcast.core import exact_json
from rowcast.core.events.public import RawPublicEvent


class PublicEvent(msgspec.Struct, frozen=True, kw_only=True):
    """What an exposure shows of an event. Fractions are Decimals."""

    id: str
    type: str
    resource: str
    resource_id: str | None
    occurred_at: datetime
    data: dict[str, Any]
    changed: list[str]
    previous: dict[str, Any]
    truncated: bool


def decode_public_event(event: RawPublicEvent) -> PublicEvent:
    decoded = {
        "occurred_at": datetime.fromisoformat(event.occurred_at),
        "data": exact_json.decode(event.data),
        "previous": exact_json.decode(event.previous),
    }
    return PublicEvent(**msgspec.structs.asdict(event) | decoded)
