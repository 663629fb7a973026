"""What an update that changes a row's key means for the old key: to a copy of the table, a deletion."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from rowcast.core import exact_json
from rowcast.core.errors import InvalidInput
from rowcast.core.events.event import LoggedEvent

# The key columns of each tracked resource.
KeyColumns = Mapping[str, Sequence[str]]


def is_for_old_key(event: LoggedEvent, delivered_type: str) -> bool:
    """Whether this is the extra delivery that `deleteOldKeys` made of an update."""
    return delivered_type != event.type and delivered_type == f"{event.resource}.deleted"


def require_old_key_deletion(event: LoggedEvent, key_columns: KeyColumns) -> LoggedEvent:
    if deletion := old_key_deletion(event, key_columns):
        return deletion
    raise InvalidInput("The old key can't be worked out, as the table is no longer tracked with that key.")


def old_key_deletion(event: LoggedEvent, key_columns: KeyColumns) -> LoggedEvent | None:
    """The row as it stood under its old key, as a `deleted` event. None unless the key changed."""
    key = key_columns.get(event.resource, ())
    is_row_update = event.table is not None and event.type == f"{event.resource}.updated"
    if not is_row_update or not any(name in event.changed for name in key):
        return None
    row = exact_json.decode(event.data)
    old_row = row | exact_json.decode(event.previous)
    old_id = _resource_id(old_row, key)
    # If these columns don't give the event's own id, the table had another key when it was recorded.
    if _resource_id(row, key) != event.resource_id or old_id in (None, event.resource_id):
        return None
    return msgspec.structs.replace(
        event,
        type=f"{event.resource}.deleted",
        resource_id=old_id,
        data=msgspec.Raw(exact_json.encode(old_row)),
        changed=[],
        previous=msgspec.Raw(b"{}"),
    )


def _resource_id(row: Mapping[str, Any], key: Sequence[str]) -> str | None:
    """Spelled as capture spells it: one column's text, or several as a jsonb array."""
    value = row.get(key[0]) if len(key) == 1 else [row.get(name) for name in key]
    if value is None or isinstance(value, str):
        return value
    return msgspec.json.format(exact_json.encode(value), indent=0).decode()
