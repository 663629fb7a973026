"""The tree that expressions and object filters both parse into, and the limits that they share."""

from typing import Any

import msgspec

from rowcast.core.errors import InvalidInput

MAX_CHARACTERS = 1000
MAX_TOKENS = 400
MAX_LEVELS = 32

ROOTS = ("type", "actor", "resource", "changed", "data", "previous", "context")
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "in", "contains", "startsWith", "endsWith")

# Missing after a dot, so that a filter means the same to an evaluator written in JavaScript.
_HIDDEN_NAMES = frozenset({"__proto__", "constructor", "prototype"})


class Step(msgspec.Struct, frozen=True):
    """One step of a path: what it takes from an object, and from an array. None finds nothing."""

    name: str | None
    index: int | None = None

    @classmethod
    def after_dot(cls, segment: str) -> "Step":
        if segment in _HIDDEN_NAMES:
            return cls(None)
        return cls(segment, int(segment) if segment.isascii() and segment.isdigit() else None)


class Path(msgspec.Struct, frozen=True):
    root: str
    steps: tuple[Step, ...]


class Constant(msgspec.Struct, frozen=True):
    value: Any


class Array(msgspec.Struct, frozen=True):
    """An array with a member that depends on the event. Any other is a Constant."""

    members: tuple["Node", ...]


class Comparison(msgspec.Struct, frozen=True):
    left: "Node"
    operator: str
    right: "Node"


class Not(msgspec.Struct, frozen=True):
    operand: "Node"


class All(msgspec.Struct, frozen=True):
    operands: tuple["Node", ...]


class Either(msgspec.Struct, frozen=True):
    operands: tuple["Node", ...]


Node = Path | Constant | Array | Comparison | Not | All | Either


def filter_error(message: str, position: int | None = None) -> InvalidInput:
    return InvalidInput(message, field="filter", position=position)
