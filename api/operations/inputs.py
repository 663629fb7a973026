"""Turns what a face received into an operation's input, or into an error that names the field."""

import json
import re
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import inspect

from rowcast.core import exact_json
from rowcast.core.errors import InvalidInput

MAX_DEPTH = 64
# Postgres prints numbers in full, so a short 1e100000 would grow enormously. Every double fits in this.
MAX_EXPONENT = 400
MAX_DIGITS = 4000

Shape = TypeVar("Shape")
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=80)]
Limit = Annotated[int, msgspec.Meta(ge=1, le=200)]
Timestamp = Annotated[str, msgspec.Meta(extra_json_schema={"format": "date-time"})]

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_COMPLAINT = re.compile(r"(?P<text>.*?)(?: - at (?:`key` in )?`\$\.?(?P<path>.*)`)?", re.DOTALL)
_NAMED_FIELD = re.compile(
    r"Object (?P<fault>missing required|contains unknown) field `(?P<name>.*)`", re.DOTALL
)


class Input(msgspec.Struct, rename="camel", forbid_unknown_fields=True, kw_only=True):
    """The base of what operations take."""

    @classmethod
    def respell(cls, given: Mapping[str, Any]) -> Mapping[str, Any]:
        """Turns other natural ways to say the same thing into the declared fields, before they are parsed."""
        return given


class Output(msgspec.Struct, rename="camel"):
    """The base of what operations give."""


def decode_object(text: bytes | str, field: str | None = None) -> dict[str, Any]:
    """A JSON object with exact numbers."""
    what = field or "The body"
    try:
        value = exact_json.decode(text)
    except RecursionError:
        raise InvalidInput(f"{what} is nested deeper than {MAX_DEPTH} levels.", field=field) from None
    except (ValueError, ArithmeticError) as error:
        _blame_a_value(text, field or "")
        reason = error if isinstance(error, msgspec.DecodeError) else "it is not UTF-8"
        raise InvalidInput(f"{what} is not valid JSON: {reason}.", field=field) from None
    if not isinstance(value, dict):
        raise InvalidInput(f"{what} must be a JSON object.", field=field)
    return value


def _blame_a_value(text: bytes | str, field: str) -> None:
    """Finds the lone surrogate or huge number that msgspec refused without naming its field."""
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
        given = shape.respell(given)
    try:
        return msgspec.convert(given, shape, strict=not from_text)
    except msgspec.ValidationError as error:
        raise _explain(shape, given, str(error)) from None


def without_read_only(given: Mapping[str, Any], takes: type[Input], gives: type) -> dict[str, Any]:
    """An object that was read may be sent back whole. What only answers have is then passed over."""
    read_only = {*getattr(gives, "__struct_encode_fields__", ())} - {*takes.__struct_encode_fields__}
    return {name: value for name, value in given.items() if name not in read_only}


def checked(given: Shape) -> Shape:
    """Applies the limits that a Struct declares, which its constructor does not."""
    try:
        plain = msgspec.to_builtins(given, builtin_types=(Decimal, datetime))
    except RecursionError:
        raise InvalidInput(f"The input is nested deeper than {MAX_DEPTH} levels.") from None
    return parse(type(given), plain)


def _explain(shape: type, given: Mapping[str, Any], complaint: str) -> InvalidInput:
    parts = _COMPLAINT.fullmatch(complaint)
    assert parts
    text, path = parts["text"], (parts["path"] or "").replace("[...]", "")
    if named := _NAMED_FIELD.fullmatch(text):
        field = _join(path, named["name"][:100])
        if named["fault"] == "missing required":
            return InvalidInput(f"{field} is required.", field=field)
        return InvalidInput(f"{field} is not a known field.{_choices(shape, given, path)}", field=field)
    if text.startswith(("Invalid enum value", "Invalid value")):
        return InvalidInput(f"{path} can't have that value.{_choices(shape, given, path)}", field=path)
    return InvalidInput(f"{path}: {text}." if path else f"{text}.", field=path or None)


def _choices(shape: type, given: Any, path: str) -> str:
    """Names the fields or values that are allowed at `path`. Among tagged shapes, `given` has chosen."""
    found: list[Any] = _forms(inspect.type_info(shape))
    for name, index in re.findall(r"([A-Za-z]\w*)(?:\[(\d+)\])?", path):
        if tags := tuple(form.tag for form in found if _tag_field(form) == name):
            found = [inspect.LiteralType(tags)]
            break
        members = (field for form in found for field in getattr(form, "fields", ()))
        found = [form for field in members if field.encode_name == name for form in _forms(field.type)]
        given = given.get(name) if isinstance(given, Mapping) else None
        given = given[int(index)] if index else given
        if isinstance(given, Mapping):
            found = [f for f in found if (tag := _tag_field(f)) and given.get(tag) == f.tag] or found
    match found:
        case [inspect.LiteralType(values=values)]:
            return f" Use one of: {', '.join(map(str, values))}."
        case [inspect.StructType(fields=fields)] if fields:
            return f" The fields are: {', '.join(field.encode_name for field in fields)}."
    return ""


def _tag_field(form: inspect.Type) -> str | None:
    return form.tag_field if isinstance(form, inspect.StructType) else None


def _forms(declared: inspect.Type) -> list[inspect.Type]:
    match declared:
        case inspect.Metadata(type=inner) | inspect.ListType(item_type=inner):
            return _forms(inner)
        case inspect.UnionType(types=types):
            return [form for each in types for form in _forms(each)]
    return [] if isinstance(declared, inspect.NoneType) else [declared]


def _join(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name


def check_storable(value: object, field: str = "", depth: int = 1) -> None:
    """Refuses what JSON can say and Postgres can't keep."""
    if isinstance(value, str):
        if _UNSTORABLE.search(value):
            raise _refusal(field, "holds a NUL character, or is not valid Unicode")
    elif isinstance(value, Decimal | float):
        if not _in_range(Decimal(str(value))):
            raise _refusal(field, "is a number out of range")
    elif isinstance(value, Mapping | list | tuple):
        if depth > MAX_DEPTH:
            raise _refusal(re.split(r"[.\[]", field)[0], f"is nested deeper than {MAX_DEPTH} levels")
        if isinstance(value, Mapping):
            for name, member in value.items():
                check_storable(name, field)
                check_storable(member, _join(field, str(name)[:100]), depth + 1)
        else:
            for index, member in enumerate(value):
                check_storable(member, f"{field}[{index}]", depth + 1)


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
