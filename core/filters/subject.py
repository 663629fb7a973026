"""What a filter sees of an event."""

from collections.abc import Hashable, Mapping
from typing import Any

import msgspec

from rowcast.core import exact_json
from rowcast.core.errors import InvalidInput
from rowcast.core.events.event import RawEvent
from rowcast.core.filters.syntax import ROOTS


class Subject:
    """The roots, as exact JSON values. Make one for each event and give it to every predicate.

    `data`, `previous` and `context` may be given undecoded. Each is then decoded once, if a filter reads it.
    """

    __slots__ = ("_context", "_data", "_previous", "actor", "changed", "member_sets", "resource", "type")

    def __init__(
        self,
        type: Any,
        actor: Any,
        resource: Any,
        changed: Any,
        data: Any,
        previous: Any,
        context: Any = None,
    ) -> None:
        self.type = type
        self.actor = actor
        self.resource = resource
        self.changed = changed
        self._data = data
        self._previous = previous
        self._context = context
        # The sets that members.py has built from this event's arrays.
        self.member_sets: dict[tuple[int, bool], tuple[set[Hashable], list[Any]]] = {}

    @property
    def data(self) -> Any:
        if type(self._data) is msgspec.Raw:
            self._data = _decoded(self._data)
        return self._data

    @property
    def previous(self) -> Any:
        if type(self._previous) is msgspec.Raw:
            self._previous = _decoded(self._previous)
        return self._previous

    @property
    def context(self) -> Any:
        if type(self._context) is msgspec.Raw:
            self._context = _decoded(self._context)
        return self._context


def subject_of(event: RawEvent) -> Subject:
    context = None if event.context is msgspec.UNSET else event.context
    return Subject(
        event.type, event.actor, event.resource, event.changed, event.data, event.previous, context
    )


def subject_from(partial: Mapping[str, Any]) -> Subject:
    """A subject from any of an event's fields. The others are missing. The float 0.1 means exactly 0.1."""
    try:
        return Subject(*exact_json.decode(exact_json.encode([partial.get(root) for root in ROOTS])))
    except RecursionError:
        raise InvalidInput("The event is nested too deeply.", field="event") from None
    except (TypeError, ValueError, msgspec.MsgspecError):
        raise InvalidInput("The event holds a value that JSON can't represent.", field="event") from None


def _decoded(document: msgspec.Raw) -> Any:
    try:
        return exact_json.decode(document)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        # One unreadable event must not stop the matcher for all the others, so it counts as missing.
        return None
