"""Which events cancel a wait."""

from collections.abc import Callable
from hashlib import blake2b

from rowcast.core.events.event import LoggedEvent
from rowcast.core.events.topics import any_topic_matches
from rowcast.core.filters import compile_filter, subject_of
from rowcast.core.flows.shapes import CancelOn


def watch_prefix(store_id: str, resource: str) -> str:
    """The start of the watch key of every resource of one kind, such as a store's orders."""
    return _digest(repr((store_id, resource)), 6)


def watch_key(prefix: str, resource_id: str | None) -> str:
    """The key under which a waiting run is indexed. It is hashed, as an id can be too long for an index."""
    return prefix + _digest(repr(resource_id), 10)


def _digest(text: str, size: int) -> str:
    return blake2b(text.encode(), digest_size=size).hexdigest()


def compile_cancel_on(cancel_on: CancelOn) -> Callable[[LoggedEvent], bool]:
    holds = compile_filter(cancel_on.filter)
    return lambda event: any_topic_matches(cancel_on.topics, event.type) and holds(subject_of(event))
