"""Rewrites msgspec's validation errors so that they name the field and what it may hold."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import inspect

from rowcast.api.operations.base.storable import field_path
from rowcast.core.errors import InvalidInput

_MESSAGE = re.compile(r"(?P<text>.*?)(?: - at (?:`key` in )?`\$\.?(?P<path>.*)`)?", re.DOTALL)
_NAMED_FIELD = re.compile(
    r"Object (?P<fault>missing required|contains unknown) field `(?P<name>.*)`", re.DOTALL
)


def explain(shape: type, given: Mapping[str, Any], message: str) -> InvalidInput:
    parts = _MESSAGE.fullmatch(message)
    assert parts
    text, path = parts["text"], (parts["path"] or "").replace("[...]", "")
    if named := _NAMED_FIELD.fullmatch(text):
        field = field_path(path, named["name"][:100])
        if named["fault"] == "missing required":
            return InvalidInput(f"{field} is required.", field=field)
        return InvalidInput(f"{field} is not a known field.{_choices(shape, given, path)}", field=field)
    if text.startswith(("Invalid enum value", "Invalid value")):
        return InvalidInput(f"{path} can't have that value.{_choices(shape, given, path)}", field=path)
    return InvalidInput(f"{path}: {text}." if path else f"{text}.", field=path or None)


def _choices(shape: type, given: Any, path: str) -> str:
    """Lists the fields or values that are allowed at `path`.

    In a tagged union, the tag in `given` selects which member's fields are listed.
    """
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
