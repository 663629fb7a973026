"""Object filters, such as `{"total": {"gte": 90}}`, parsed into the same tree as expressions."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from rowcast.core import exact_json
from rowcast.core.errors import InvalidInput
from rowcast.core.filters import hints
from rowcast.core.filters.parser import parse_expression
from rowcast.core.filters.syntax import (
    MAX_CHARACTERS,
    MAX_LEVELS,
    MAX_TOKENS,
    All,
    Comparison,
    Constant,
    Node,
    Not,
    Path,
    Step,
    filter_error,
)
from rowcast.core.filters.tokens import UNSTORABLE, leading_space

_ANYTHING = ((object,), "any value")
_ORDERED = ((int, Decimal, str), "a number or a string")
_ARRAY = ((list,), "an array")
_STRING = ((str,), "a string")

# Each operator's spelling in an expression, and the operand that it takes.
_OPERATORS: dict[str, tuple[str, tuple[tuple[type, ...], str]]] = {
    "eq": ("==", _ANYTHING),
    "ne": ("!=", _ANYTHING),
    "gt": (">", _ORDERED),
    "gte": (">=", _ORDERED),
    "lt": ("<", _ORDERED),
    "lte": ("<=", _ORDERED),
    "in": ("in", _ARRAY),
    "nin": ("not in", _ARRAY),
    "contains": ("contains", _ANYTHING),
    "startsWith": ("startsWith", _STRING),
    "endsWith": ("endsWith", _STRING),
    "exists": ("!= null", ((bool,), "true or false")),
}
OPERATORS = tuple(_OPERATORS)

PREFIXES = {"payload": "data", "after": "data", "data": "data", "before": "previous", "previous": "previous"}

# JSON text may be indented, so it gets more room than the compact form that the limit is about.
_MAX_TEXT = 10 * MAX_CHARACTERS
_TOO_LONG = f"An object filter can have at most {MAX_CHARACTERS} characters as compact JSON."
_TOO_DEEP = f"A filter can be nested at most {MAX_LEVELS} levels deep."

_PREFIX = re.compile(rf"({'|'.join(PREFIXES)})(?=[.\[])")
_STEP = re.compile(r"""\.([^.\[\]]+)|\[(?:[0-9]+|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')\]""")


def object_text(source: dict[str, Any]) -> str:
    """An object filter as compact JSON, within the limits. The float 0.1 becomes exactly 0.1."""
    size = 0
    for count, part in enumerate(_parts(source, 1), start=1):
        if count > MAX_TOKENS:
            raise filter_error(f"An object filter can have at most {MAX_TOKENS} names and values.")
        size += _size_of(part)
        if size > MAX_CHARACTERS:
            raise filter_error(_TOO_LONG)
    return exact_json.encode(source).decode()


def parse_object(text: str, start: int) -> Node:
    """Parse JSON text. Errors are placed at `start`, its opening brace, unless a better place is known."""
    try:
        if len(text) > _MAX_TEXT:
            raise filter_error(_TOO_LONG)
        return parse_checked_object(object_text(_read_json(text, start)))
    except InvalidInput as error:
        raise filter_error(error.message, start if error.position is None else error.position) from None


def parse_checked_object(text: str) -> Node:
    """Parse what `object_text` gave, which is known to be valid JSON within the limits."""
    source = exact_json.decode(text)
    return All(tuple(test for field, wanted in source.items() for test in _tests(field, wanted)))


def _read_json(text: str, start: int) -> Any:
    # Unlike msgspec, `json` gives an error's place in characters, and can report a repeated name.
    decoder = json.JSONDecoder(parse_float=Decimal, parse_int=Decimal, object_pairs_hook=_without_repeats)
    try:
        source, end = decoder.raw_decode(text, start)
    except json.JSONDecodeError as error:
        raise filter_error(_invalid_json(error), error.pos) from None
    except RecursionError:
        raise filter_error(_TOO_DEEP) from None
    except InvalidOperation:
        raise filter_error(_TOO_LONG) from None
    if (rest := leading_space(text, end)) < len(text):
        raise filter_error("Nothing can follow an object filter's closing brace.", rest)
    return source


def _invalid_json(error: json.JSONDecodeError) -> str:
    found = error.doc[error.pos : error.pos + 1]
    if hints.CURLY_QUOTE.match(found):
        problem = hints.STRAIGHT_QUOTES
    elif not found.isascii():
        problem = f"Remove the character {hints.name_of(found)}."
    else:
        problem = error.msg.removesuffix(" at").removesuffix(" starting") + "."
    return f"This object filter is not valid JSON. {problem}"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for name, value in pairs:
        if name in members:
            raise filter_error(
                f"{json.dumps(name)} appears twice in one object. Give a field's operators together: "
                '{"total": {"gte": 10, "lt": 20}}.'
            )
        members[name] = value
    return members


def _parts(value: Any, level: int) -> Iterator[Any]:
    """`value`, and every name and value within it."""
    yield value
    if isinstance(value, dict | list | tuple) and level > MAX_LEVELS:
        raise filter_error(_TOO_DEEP)
    if isinstance(value, dict):
        for name, member in value.items():
            if not isinstance(name, str):
                raise filter_error("The names in an object filter must be strings.")
            yield name
            yield from _parts(member, level + 1)
    elif isinstance(value, list | tuple):
        for member in value:
            yield from _parts(member, level + 1)


def _size_of(part: Any) -> int:
    """The characters that `part` adds to compact JSON, its members aside."""
    if isinstance(part, dict | list | tuple):
        separators = len(part) * (2 if isinstance(part, dict) else 1) - 1
        return 2 + max(separators, 0)
    if isinstance(part, str):
        if found := UNSTORABLE.search(part):
            raise filter_error(f"A filter can't hold the character {hints.name_of(found[0])}.")
        return len(json.dumps(part, ensure_ascii=False))
    if part is None or isinstance(part, bool):
        return len(json.dumps(part))
    if not isinstance(part, int | float | Decimal):
        raise filter_error(f"An object filter holds only JSON values, not a {type(part).__name__}.")
    number = Decimal(repr(part) if isinstance(part, float) else part)
    if not number.is_finite():
        raise filter_error("NaN and Infinity are not JSON numbers. Events hold them as strings.")
    if abs(number.adjusted()) > MAX_CHARACTERS:
        raise filter_error(_TOO_LONG)
    # Postgres stores 1e500 written out, and a filter that was accepted must still fit when it is read back.
    return len(format(number, "f"))


def _tests(field: str, wanted: Any) -> Iterator[Node]:
    path = _path(field)
    operators = wanted if isinstance(wanted, dict) else {"eq": wanted}
    if not operators:
        raise filter_error(f'"{field}" has no operator. Use one of: {", ".join(OPERATORS)}.')
    for name, operand in operators.items():
        if name not in _OPERATORS:
            raise filter_error(_unknown_operator(field, name))
        symbol, (kinds, description) = _OPERATORS[name]
        if object not in kinds and type(operand) not in kinds:
            raise filter_error(f'"{name}" on "{field}" needs {description}.')
        if name == "exists":
            yield Comparison(path, "!=" if operand else "==", Constant(None))
        elif name == "nin":
            yield Not(Comparison(path, "in", Constant(operand)))
        else:
            yield Comparison(path, symbol, Constant(operand))


def _unknown_operator(field: str, name: str) -> str:
    by_spelling = {symbol: operator for operator, (symbol, _) in _OPERATORS.items()}
    by_spelling |= {operator.lower(): operator for operator in OPERATORS}
    if close := get_close_matches(name.lower().lstrip("$_"), by_spelling, n=1, cutoff=0.75):
        advice = f'Did you mean "{by_spelling[close[0]]}"?'
    else:
        advice = f'For a nested field write "{field}.{name}"; to compare a whole object, put it under "eq".'
    return f'Unknown operator "{name}" on "{field}". The operators are: {", ".join(OPERATORS)}. {advice}'


@lru_cache(maxsize=1024)
def _path(field: str) -> Path:
    if field in ("$and", "$or", "$not", "$nor"):
        raise filter_error(
            f'Object filters have no "{field}": all entries must hold. For more, write an expression.'
        )
    prefix = _PREFIX.match(field)
    root = PREFIXES[prefix[1]] if prefix else "data"
    route = field[prefix.end() :] if prefix else field if field.startswith("[") else f".{field}"
    steps: list[Step] = []
    position = 0
    while position < len(route):
        if not (step := _STEP.match(route, position)):
            raise _bad_field(field)
        steps.extend([Step.after_dot(step[1])] if step[1] else _bracketed(step[0], field))
        position = step.end()
    return Path(root, tuple(steps))


def _bracketed(brackets: str, field: str) -> tuple[Step, ...]:
    try:
        path = parse_expression(f"data{brackets}")
    except InvalidInput:
        raise _bad_field(field) from None
    assert isinstance(path, Path)
    return path.steps


def _bad_field(field: str) -> InvalidInput:
    return filter_error(
        f'"{field}" is not a field. Write a path such as "status", "address.city", "lines[0].sku" or '
        '"before.status". A name that holds a dot or a bracket goes in brackets: "data[\'a.b\']".'
    )
