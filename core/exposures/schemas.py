"""JSON Schemas for exposed columns, and examples that are made from those schemas alone."""

from decimal import Decimal
from typing import Any

import msgspec

Json = dict[str, Any]


class ColumnType(msgspec.Struct):
    """See `rowcast.describe_type`."""

    name: str
    labels: list[str] = []
    element: "ColumnType | None" = None
    members: "dict[str, ColumnType]" = {}


class Column(msgspec.Struct):
    name: str
    type: ColumnType | None
    nullable: bool


_PLAIN: dict[str, Json] = {
    "bool": {"type": "boolean"},
    **{name: {"type": "integer"} for name in ("int2", "int4", "int8")},
    **{name: {"type": "number"} for name in ("numeric", "float4", "float8")},
    **{name: {} for name in ("json", "jsonb")},
    "uuid": {"type": "string", "format": "uuid"},
    "date": {"type": "string", "format": "date"},
    "timestamptz": {"type": "string", "format": "date-time"},
    "interval": {"type": "string", "format": "duration"},
    # JSON Schema's formats for times require a zone, written with its minutes.
    "timestamp": {"type": "string", "examples": ["2025-01-31T09:30:00"]},
    "time": {"type": "string", "examples": ["09:30:00"]},
    "timetz": {"type": "string", "examples": ["09:30:00+00"]},
    "money": {"type": "string", "examples": ["$12.50"]},
    "bytea": {"type": "string", "examples": ["\\x61"]},
    "inet": {"type": "string", "examples": ["192.0.2.1"]},
}
_EXAMPLES: Json = {
    "boolean": True,
    "integer": 1,
    "number": Decimal("12.50"),
    "string": "example",
    "uuid": "3f2b8c1e-5d4a-4e6f-9a7b-0c1d2e3f4a5b",
    "date": "2025-01-31",
    "date-time": "2025-01-31T09:30:00+00:00",
    "duration": "P1DT2H",
}


def schema_of(columns: list[Column]) -> Json:
    """No field is required, as an oversized event loses some. More are allowed, as an exposure can grow."""
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "properties": {each.name: _value_schema(each.type, nullable=each.nullable) for each in columns},
    }


def _value_schema(type: ColumnType | None, *, nullable: bool) -> Json:
    if type is None:
        return {}
    schema: Json
    if type.name == "enum":
        schema = {"type": "string", "enum": [*type.labels, *[None] * nullable]}
    elif type.name == "array":
        schema = {"type": "array", "items": _value_schema(type.element, nullable=True)}
    elif type.name == "composite":
        members = {name: _value_schema(member, nullable=True) for name, member in type.members.items()}
        schema = {"type": "object", "properties": members}
    else:
        schema = _PLAIN.get(type.name, {"type": "string"})
    return {**schema, "type": [schema["type"], "null"]} if nullable and schema else schema


def example_of(schema: Json) -> Any:
    if "type" not in schema:
        return {}
    if given := schema.get("examples") or schema.get("enum"):
        return given[0]
    type = schema["type"] if isinstance(schema["type"], str) else schema["type"][0]
    if type == "object":
        return {name: example_of(member) for name, member in schema["properties"].items()}
    if type == "array":
        return [example_of(schema["items"])]
    return _EXAMPLES[schema.get("format", type)]
