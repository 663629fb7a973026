"""One event as a write: the row before it and after it, with what the event lacks marked as unknown."""

from dataclasses import dataclass
from typing import Any

from rowcast.core.undoing.tables import Table, Unknown, Version

REDACTED = "[redacted]"
HIDDEN, CUT = Unknown("hidden"), Unknown("cut")
# The lengths to which bounding cuts (see docs/events.md).
_CUT_STRINGS, _CUT_ARRAYS = (1000, 200), (25, 5)


@dataclass(frozen=True)
class Recorded:
    """An event about a table, from the log or from the inbox."""

    id: str
    store_id: str
    verb: str
    resource_id: str | None
    # Null if the table is no longer tracked.
    tracking_id: int | None
    table_name: str
    data: str
    previous: str
    changed: list[str]
    truncated: bool
    # Whether the table has been tracked again since, perhaps with other options.
    is_from_earlier_options: bool


@dataclass(frozen=True)
class Write:
    event: Recorded
    table: Table
    # None for an insert, and for a delete.
    old: Version | None
    new: Version | None


def write_of(
    event: Recorded, table: Table, data: dict[str, Any], previous: dict[str, Any], is_unicode: bool
) -> Write:
    """`is_unicode` says that the database is in UTF8. In another, a cut event may have ? for a letter."""

    def read(name: str, fields: dict[str, Any]) -> Any:
        if name not in fields:
            return CUT
        value = fields[name]
        if value is not None and name in table.redacted:
            return HIDDEN
        if value == REDACTED and event.is_from_earlier_options:
            return HIDDEN
        if event.truncated and value is not None:
            # A value that JSON can't hold is recorded as a string of its text.
            may_be_text = (
                isinstance(value, str) and name in table.columns and table.columns[name].form != "plain"
            )
            if may_be_text or _may_be_cut(value, is_unicode):
                return CUT
        return value

    names = {*data, *table.fields} - ({"_truncated"} - {*table.fields}) if event.truncated else data
    version = {name: read(name, data) for name in names}
    if event.verb == "created":
        return Write(event, table, None, version)
    if event.verb == "deleted":
        return Write(event, table, version, None)
    return Write(event, table, version | {name: read(name, previous) for name in event.changed}, version)


def _may_be_cut(value: Any, is_unicode: bool) -> bool:
    """A cut event doesn't say which of its values were cut, but each has the exact length of a step."""
    if isinstance(value, str):
        return len(value) in _CUT_STRINGS or value == "[truncated]" or (not is_unicode and "?" in value)
    if isinstance(value, list):
        return len(value) in _CUT_ARRAYS or any(_may_be_cut(member, is_unicode) for member in value)
    if isinstance(value, dict):
        return any(_may_be_cut(member, is_unicode) for member in (*value.values(), *value))
    return False
