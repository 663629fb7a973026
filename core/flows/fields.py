"""Which fields of events a flow's actions name."""

from collections.abc import Iterator
from typing import Any

from rowcast.core.filters import filter_fields
from rowcast.core.flows.templates import map_texts, template_fields

_TAKE_NO_PATHS = ("id", "type", "url", "bearer", "cancelOn")


def action_fields(actions: list[dict[str, Any]]) -> set[str]:
    """The fields that stored actions read from the event that starts a run."""
    fields: set[str] = set()
    texts = [value for action in actions for name, value in action.items() if name not in _TAKE_NO_PATHS]
    map_texts(texts, lambda text, _: fields.update(template_fields(text)), "actions")
    return fields


def cancelling_fields(actions: list[dict[str, Any]]) -> Iterator[tuple[list[str], frozenset[str]]]:
    """For each wait that can be cancelled, the topics that do so and the fields that their filter names."""
    for action in actions:
        if cancel_on := action.get("cancelOn"):
            yield cancel_on["topics"], filter_fields(cancel_on.get("filter"))
