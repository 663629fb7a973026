"""Places in the log as callers name them: ids and times."""

import re
from datetime import UTC, datetime
from typing import Annotated

import msgspec

from rowcast.core.errors import Expired, InvalidInput
from rowcast.core.events.ids import BEFORE_ALL_IDS, is_id

Cursor = Annotated[str, msgspec.Meta(description="An id, which is itself left out.")]
Position = Annotated[str, msgspec.Meta(description="An id, which is itself left out, or an RFC 3339 time.")]
_TIME_EXAMPLE = "a time with its zone, such as 2025-06-01T09:30:00Z"


def check_cursor(text: str | None, field: str) -> None:
    if text is not None and not _is_cursor(text):
        raise InvalidInput(
            f"{field} must be an id (26 digits and capital letters), or 0 for the start.", field=field
        )


def check_not_expired(since: str, expired_through: str | None) -> None:
    if expired_through and BEFORE_ALL_IDS < since < expired_through:
        message = "Retention has removed events after this id. Start again with since=0."
        raise Expired(message, field="since")


def read_time(text: str, field: str, expected: str = _TIME_EXAMPLE) -> datetime:
    # An unescaped + in a query arrives as a space.
    text = re.sub(r" (\d\d:\d\d)$", r"+\1", text) if "T" in text else text
    try:
        return msgspec.convert(text, Annotated[datetime, msgspec.Meta(tz=True)]).astimezone(UTC)  # type: ignore[no-any-return]
    except (ValueError, OverflowError):
        raise InvalidInput(f"{field} must be {expected}.", field=field) from None


def read_position(text: str, field: str) -> str | datetime:
    return text if _is_cursor(text) else read_time(text, field, f"an id, 0, or {_TIME_EXAMPLE}")


def _is_cursor(text: str) -> bool:
    return text == BEFORE_ALL_IDS or is_id(text)
