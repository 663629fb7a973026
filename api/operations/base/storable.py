"""The limits on any value that a caller gives, whatever its field."""

import re
from collections.abc import Mapping
from decimal import Decimal

from rowcast.core.errors import InvalidInput

MAX_NESTING = 64
# Postgres prints numbers in full, so a short 1e100000 would grow enormously. Every double fits in this.
MAX_EXPONENT = 400
MAX_DIGITS = 4000

_ALWAYS_STORABLE = frozenset({int, bool, type(None)})
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def check_storable(value: object, field: str = "", depth: int = 1) -> None:
    """Refuses values that are valid JSON but that Postgres can't store."""
    if isinstance(value, str):
        if _UNSTORABLE.search(value):
            raise _refusal(field, "holds a NUL character, or is not valid Unicode")
    elif isinstance(value, (Decimal, float)):
        if not _in_range(value if isinstance(value, Decimal) else Decimal(str(value))):
            raise _refusal(field, "is a number out of range")
    elif isinstance(value, (list, tuple, dict, Mapping)):
        if depth > MAX_NESTING:
            raise _refusal(re.split(r"[.\[]", field)[0], f"is nested deeper than {MAX_NESTING} levels")
        if isinstance(value, (list, tuple)):
            for index, member in enumerate(value):
                # An array can have half a million members, so those that are always fine skip the call.
                if type(member) not in _ALWAYS_STORABLE:
                    check_storable(member, f"{field}[{index}]", depth + 1)
        else:
            for name, member in value.items():
                check_storable(name, field)
                check_storable(member, field_path(field, str(name)[:100]), depth + 1)


def _in_range(number: Decimal) -> bool:
    _, digits, exponent = number.as_tuple()
    return (
        isinstance(exponent, int)
        and exponent <= MAX_EXPONENT
        and number.adjusted() >= -MAX_EXPONENT
        and len(digits) <= MAX_DIGITS
    )


def _refusal(field: str, fault: str) -> InvalidInput:
    return InvalidInput(f"{field or 'The input'} {fault}.", field=field or None)


def field_path(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name
