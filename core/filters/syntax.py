"""The tree that both spellings of a filter parse into, and the limits that they share."""

from dataclasses import dataclass
from typing import Any

from rowcast.core.errors import InvalidInput

MAX_CHARACTERS = 1000
MAX_TOKENS = 400
MAX_LEVELS = 32

ROOTS = ("type", "actor", "resource", "changed", "data", "previous")
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "in", "contains", "startsWith", "endsWith")

# Missing after a dot, so that a filter means the same to an evaluator written in JavaScript.
_HIDDEN_NAMES = frozenset({"__proto__", "constructor", "prototype"})


@dataclass(frozen=True)
class Step:
    """One step of a path: what it takes from an object, and from an array. None finds nothing."""

    name: str | None
    index: int | None = None

    @classmethod
    def after_dot(cls, segment: str) -> "Step":
        if segment in _HIDDEN_NAMES:
            return cls(None)
        return cls(segment, int(segment) if segment.isascii() and segment.isdigit() else None)


@dataclass(frozen=True)
class Path:
    root: str
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Constant:
    value: Any


@dataclass(frozen=True)
class Array:
    """An array with a member that depends on the event. Any other is a Constant."""

    members: tuple["Node", ...]


@dataclass(frozen=True)
class Comparison:
    left: "Node"
    operator: str
    right: "Node"


@dataclass(frozen=True)
class Not:
    operand: "Node"


@dataclass(frozen=True)
class All:
    operands: tuple["Node", ...]


@dataclass(frozen=True)
class Either:
    operands: tuple["Node", ...]


Node = Path | Constant | Array | Comparison | Not | All | Either


def filter_error(message: str, position: int | None = None) -> InvalidInput:
    return InvalidInput(message, field="filter", position=position)
