"""What the operators mean, over exact JSON values. A missing value is None.

Types are tested with `type(...) is`, as Python counts True as an int and as equal to 1.
"""

import operator
from collections.abc import Callable
from decimal import Decimal
from typing import Any

Relation = Callable[[Any, Any], bool]

NUMBERS = frozenset({int, Decimal})
CONTAINERS = frozenset({list, dict})
ORDERINGS: dict[str, Relation] = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def is_true(value: Any) -> bool:
    return bool(value) or type(value) in CONTAINERS


def equal(left: Any, right: Any) -> bool:
    # A stack, not recursion: an event may be nested as deeply as the decoder allows.
    pairs = [(left, right)]
    while pairs:
        left, right = pairs.pop()
        if type(left) is list:
            if type(right) is not list or len(left) != len(right):
                return False
            pairs.extend(zip(left, right, strict=True))
        elif type(left) is dict:
            if type(right) is not dict or left.keys() != right.keys():
                return False
            pairs.extend((member, right[name]) for name, member in left.items())
        elif left != right or (type(left) is bool) != (type(right) is bool):
            return False
    return True


def _between_like_values(holds: Relation) -> Relation:
    def relation(left: Any, right: Any) -> bool:
        alike = type(right) is str if type(left) is str else type(left) in NUMBERS and type(right) in NUMBERS
        return alike and holds(left, right)

    return relation


def _between_strings(holds: Relation) -> Relation:
    return lambda left, right: type(left) is str and type(right) is str and holds(left, right)


# `in` and `contains` are in members.py.
RELATIONS: dict[str, Relation] = {
    "==": equal,
    **{symbol: _between_like_values(holds) for symbol, holds in ORDERINGS.items()},
    "startsWith": _between_strings(str.startswith),
    "endsWith": _between_strings(str.endswith),
}
