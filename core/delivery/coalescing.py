"""Coalescing: which deliveries can merge, and the event that is sent for those that have."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from rowcast.core.events.event import LoggedEvent

_decode_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


class Diff(NamedTuple):
    changed: list[str]
    # JSON
    previous: str
    truncated: bool


decode_diffs = msgspec.json.Decoder(list[Diff]).decode


def is_update(event_type: str) -> bool:
    return event_type.endswith(".updated")


def with_earlier_diffs(last: LoggedEvent, earlier: Sequence[Diff]) -> LoggedEvent:
    """The last update, with every changed field and its oldest value. `earlier` is oldest first."""
    diffs = [*earlier, Diff(last.changed, bytes(last.previous).decode(), last.truncated)]
    changed: dict[str, None] = {}
    previous: dict[str, msgspec.Raw] = {}
    for diff in diffs:
        # A value that was cut from its event stays out, as a later one would not be the oldest.
        previous |= {
            name: value for name, value in _decode_fields(diff.previous).items() if name not in changed
        }
        changed |= dict.fromkeys(diff.changed)
    return msgspec.structs.replace(
        last,
        changed=list(changed),
        previous=msgspec.Raw(msgspec.json.encode(previous)),
        truncated=any(diff.truncated for diff in diffs),
    )
