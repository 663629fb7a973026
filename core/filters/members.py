"""Searches an event's arrays. A long one is put into a set once, however many clauses then search it."""

from collections.abc import Hashable
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from typing import Any

from rowcast.core.filters.subject import Subject
from rowcast.core.filters.values import CONTAINERS, equal

# Up to this length, walking an array is cheaper than building its set.
LONGEST_WALKED = 16

_SMALL_DIGITS = 18
_SMALL = 10**_SMALL_DIGITS
_NO_ROUNDING = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)


def is_member(value: Any, array: Any, subject: Subject) -> bool:
    if type(array) is not list:
        return False
    if len(array) <= LONGEST_WALKED:
        return value in array if type(value) is str else any(equal(value, member) for member in array)
    # Nested arrays and objects have a set of their own, as their keys are costly and seldom needed.
    nested = type(value) in CONTAINERS
    key_of = _container_key if nested else _scalar_key
    known = subject.member_sets.get((id(array), nested))
    if known is None:
        keys = {key_of(member) for member in array if (type(member) in CONTAINERS) is nested}
        # Keeping the array stops Python from giving its id to another.
        known = subject.member_sets[id(array), nested] = (keys, array)
    return key_of(value) in known[0]


def contains(whole: Any, part: Any, subject: Subject) -> bool:
    if type(whole) is str:
        return type(part) is str and part in whole
    return is_member(part, whole, subject)


def _scalar_key(value: int | Decimal | str | None) -> Hashable:
    """Two values have equal keys exactly when they are `equal`."""
    if (type(value) is int and -_SMALL < value < _SMALL) or type(value) is str or value is None:
        return value
    if type(value) is bool:
        return (value,)
    number = Decimal(value).normalize(_NO_ROUNDING)
    if number.adjusted() < _SMALL_DIGITS and number == (whole := int(number)):
        return whole
    # Other numbers are hashed as text. Python's hash of a number is predictable, so a row could hold
    # thousands that collide, and building their set would take quadratic time.
    return (str(number),)


def _container_key(container: Any) -> Hashable:
    # A stack, not recursion: an event may be nested as deeply as the decoder allows.
    parts: list[object] = []
    pending = [container]
    while pending:
        value = pending.pop()
        if type(value) is list:
            parts.append([len(value)])
            pending += value
        elif type(value) is dict:
            names = sorted(value)
            parts.append(["object", *names])
            pending += map(value.get, names)
        else:
            parts.append(_scalar_key(value))
    return repr(parts)
