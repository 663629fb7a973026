"""Turns what a face received into an operation's input, or into an error that names the field."""

import json
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, TypeVar

import msgspec

from rowcast.api.operations.base.storable import MAX_NESTING, check_storable
from rowcast.api.operations.base.validation_errors import explain
from rowcast.core import exact_json
from rowcast.core.errors import InvalidInput

Shape = TypeVar("Shape")
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=80)]
Limit = Annotated[int, msgspec.Meta(ge=1, le=200)]
Timestamp = Annotated[str, msgspec.Meta(extra_json_schema={"format": "date-time"})]


class Input(msgspec.Struct, rename="camel", forbid_unknown_fields=True, kw_only=True):
    """The base of what operations take."""

    @classmethod
    def normalize(cls, given: Mapping[str, Any]) -> Mapping[str, Any]:
        """A hook that rewrites alternative forms of the input into the declared fields, before parsing."""
        return given


class Output(msgspec.Struct, rename="camel"):
    """The base of what operations give."""


def decode_object(text: bytes | str, field: str | None = None) -> dict[str, Any]:
    """A JSON object with exact numbers."""
    what = field or "The body"
    try:
        value = exact_json.decode(text)
    except RecursionError:
        raise InvalidInput(f"{what} is nested deeper than {MAX_NESTING} levels.", field=field) from None
    except (ValueError, ArithmeticError) as error:
        _blame_a_value(text, field or "")
        reason = error if isinstance(error, msgspec.DecodeError) else "it is not UTF-8"
        raise InvalidInput(f"{what} is not valid JSON: {reason}.", field=field) from None
    if not isinstance(value, dict):
        raise InvalidInput(f"{what} must be a JSON object.", field=field)
    return value


def _blame_a_value(text: bytes | str, field: str) -> None:
    """Raises an error that names the field, if a lone surrogate or a huge number is what msgspec refused."""
    try:
        value = json.loads(text, parse_float=_any_number, parse_int=_any_number)
    except (ValueError, RecursionError):
        return
    check_storable(value, field)


def _any_number(text: str) -> Decimal:
    try:
        return Decimal(text)
    except ArithmeticError:
        return Decimal("Infinity")


def parse(shape: type[Shape], given: Mapping[str, Any], *, from_text: bool = False) -> Shape:
    """`given`, with its public camelCase names, as `shape`. With `from_text`, "5" may stand for 5."""
    check_storable(given)
    if issubclass(shape, Input):
        given = shape.normalize(given)
    try:
        return msgspec.convert(given, shape, strict=not from_text)
    except msgspec.ValidationError as error:
        raise explain(shape, given, str(error)) from None


def without_read_only(given: Mapping[str, Any], takes: type[Input], gives: type) -> dict[str, Any]:
    """Drops the fields that only answers have, so that a client can send back a whole object that it read."""
    read_only = {*getattr(gives, "__struct_encode_fields__", ())} - {*takes.__struct_encode_fields__}
    return {name: value for name, value in given.items() if name not in read_only}


def checked(given: Shape) -> Shape:
    """Validates a Struct that was built in code, as msgspec checks declared limits only when it parses."""
    try:
        plain = msgspec.to_builtins(given, builtin_types=(Decimal, datetime))
    except RecursionError:
        raise InvalidInput(f"The input is nested deeper than {MAX_NESTING} levels.") from None
    return parse(type(given), plain)
