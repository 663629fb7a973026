"""Respells parts of the OpenAPI document that are valid, but that generators of clients read wrongly."""

import json
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]


def suit_generators(document: Json) -> Json:
    """Changes the document in place. What it accepts stays the same."""
    for schema in _objects_in(document):
        # openapi-typescript takes an object with no properties for one that must be empty.
        if schema.get("type") == "object" and "properties" not in schema:
            schema.setdefault("additionalProperties", True)
    # It also takes a component's field that has a default for a required one, which is true only of answers.
    for component in _components_in_requests(document):
        for field in component.get("properties", {}).values():
            if "default" in field and (default := field.pop("default")) is not None:
                sentence = f"By default `{json.dumps(default)}`."
                field["description"] = f"{field.get('description', '')} {sentence}".strip()
    return document


def _components_in_requests(document: Json) -> list[Json]:
    operations = [operation for path in document["paths"].values() for operation in path.values()]
    unread = [operation.get("requestBody") for operation in operations]
    found: dict[str, Json] = {}
    while unread:
        for schema in _objects_in(unread.pop()):
            if isinstance(reference := schema.get("$ref"), str) and reference not in found:
                found[reference] = document["components"]["schemas"][reference.rpartition("/")[2]]
                unread.append(found[reference])
    return list(found.values())


def _objects_in(value: object) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            yield from _objects_in(each)
