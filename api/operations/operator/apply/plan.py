"""What `apply` does, in a form that is safe to print."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from rowcast.api.operations.operator.apply.section import State
from rowcast.core import exact_json
from rowcast.core.filters.values import equal

# "keep" is for what the file leaves out, without --prune.
Action = Literal["create", "update", "delete", "keep"]


@dataclass(frozen=True)
class PlannedChange:
    action: Action
    what: str
    details: list[str] = field(default_factory=list)


def describe_new(wanted: State, given: Collection[str], hidden: Collection[str]) -> list[str]:
    """The fields that the file gave, as the rest are only defaults."""
    return [
        f"{name} = {'(hidden)' if name in hidden else _show(value)}"
        for name, value in wanted.items()
        if name.partition(".")[0] in given and value not in (None, "")
    ]


def describe_differences(wanted: State, existing: State, hidden: Collection[str]) -> list[str]:
    return [
        f"{name} changes (hidden)" if name in hidden else f"{name}: {_show(existing[name])} -> {_show(value)}"
        for name, value in wanted.items()
        if name in existing and not equal(value, existing[name])
    ]


def _show(value: object) -> str:
    return "(default)" if value is None else exact_json.encode(value).decode()
