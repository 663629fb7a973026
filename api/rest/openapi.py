"""The OpenAPI document, built from the same types that parse requests and encode answers."""

import inspect
import re
from types import UnionType
from typing import Any, get_args

import msgspec
from litestar import Litestar
from litestar.routes import HTTPRoute

from rowcast.api.operations.base.etags import Tagged
from rowcast.api.operations.base.inputs import Input
from rowcast.api.operations.base.safeguards import IF_MATCH
from rowcast.api.rest.client_generators import suit_generators
from rowcast.api.rest.errors import Error
from rowcast.api.rest.examples import example_of
from rowcast.api.rest.requests import METHODS_WITHOUT_BODY
from rowcast.api.rest.routing import Endpoint
from rowcast.core.version import VERSION

Json = dict[str, Any]
REFERENCE = "#/components/schemas/"
# A schema is named after its class, except for these. Generated clients depend on the names.
PUBLISHED_NAMES = {
    "ShownEvent": "Event",
    "SubscriberSummary": "Subscriber",
    "AliasDefinition": "Alias",
    "RawPublicEvent": "PublicEvent",
}
STORE_ID = {"type": "string", "description": "The store, for an operator token. By default `default`."}
ETAG = {"description": "For `If-Match`. Only edits change it.", "schema": {"type": "string"}}
SUCCESSES = {200: "Done.", 201: "Created.", 202: "Accepted, and not finished yet.", 204: "Done."}
ERRORS = {
    400: "Bad input. `field` names it, and `position` points into a filter.",
    401: "No valid credential.",
    403: "The token lacks a scope.",
    404: "No such object in this store.",
    409: "The current state rules this out.",
    410: "Retention has removed what was asked for.",
    412: "It has been edited since the ETag in `If-Match` was read.",
    413: "The body is larger than 1 MB.",
    429: "The store has too many open streams, or a portal token has made too many requests.",
    503: "The database is not available.",
}


def endpoints_of(app: Litestar) -> list[Endpoint]:
    return [
        handler.opt["endpoint"]
        for route in app.routes
        if isinstance(route, HTTPRoute)
        for handler in route.route_handlers
        if "endpoint" in handler.opt
    ]


def describe_api(app: Litestar) -> Json:
    endpoints = endpoints_of(app)
    shapes = [Error, *(shape for each in endpoints for shape in (each.input, *each.answers.values()))]
    # msgspec describes no union of untagged structs, so such a union is put together from its members.
    unions: dict[Any, tuple[Any, ...]] = {
        shape: get_args(shape) for shape in shapes if isinstance(shape, UnionType)
    }
    used = [member for shape in shapes for member in unions.get(shape, [shape])]
    schemas, components = _schemas(used)
    schema_of = dict(zip(used, schemas, strict=True))
    schema_of |= {
        union: {"anyOf": [schema_of[member] for member in members]} for union, members in unions.items()
    }

    def fields_of(shape: type[Input]) -> Json:
        return {**components[schema_of[shape]["$ref"].removeprefix(REFERENCE)]}

    paths: dict[str, Json] = {}
    for endpoint in endpoints:
        described = _describe(endpoint, fields_of(endpoint.input), schema_of)
        paths.setdefault(endpoint.path.replace(":path}", "}"), {})[endpoint.method.lower()] = described
    document = {
        "openapi": "3.1.0",
        "info": {"title": "Rowcast", "version": VERSION},
        "paths": paths,
        "components": {
            "schemas": _referenced(paths, components),
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
    return suit_generators(document)


def _schemas(shapes: list[Any]) -> tuple[list[Json], Json]:
    """Each shape's schema, and the components that those refer to, under their published names."""
    text = msgspec.json.encode(msgspec.json.schema_components(shapes, ref_template=REFERENCE + "{name}"))
    for class_name, published in PUBLISHED_NAMES.items():
        text = re.sub(rb'(?<=["/])%s(?=")' % class_name.encode(), published.encode(), text)
    return msgspec.json.decode(text, type=tuple[list[Json], Json])


def _describe(endpoint: Endpoint, fields: Json, schema_of: dict[Any, Json]) -> Json:
    summary, _, details = (inspect.getdoc(endpoint.function) or "").partition("\n\n")
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in endpoint.path_names
    ]
    parameters += [
        {"name": each.header, "in": "header", "description": each.description, "schema": {"type": "string"}}
        for each in endpoint.safeguards
    ]
    responses = {}
    for status, shape in endpoint.answers.items():
        responses[str(status)] = _response(SUCCESSES[status], shape and schema_of[shape], endpoint.media_type)
        if isinstance(shape, type) and issubclass(shape, Tagged):
            responses[str(status)]["headers"] = {"ETag": ETAG}
    responses |= {str(status): _response(ERRORS[status], schema_of[Error]) for status in _errors(endpoint)}
    described: Json = {
        "operationId": endpoint.function.__name__,
        "tags": [endpoint.path.split("/")[2] if endpoint.path.startswith("/api/") else "service"],
        "summary": " ".join(summary.split()),
        "description": " ".join([*details.split(), _needs(endpoint)]),
        "parameters": parameters,
        "responses": responses,
        "security": [] if endpoint.is_public else [{"token": list(endpoint.scopes)}],
        "x-codeSamples": [{"lang": "Shell", "label": "curl", "source": example_of(endpoint)}],
    }
    if endpoint.is_public:
        return described
    if endpoint.admits_portal:
        described["security"].append({"token": ["portal"]})
    properties = {**fields["properties"], "storeId": STORE_ID}
    if endpoint.method in METHODS_WITHOUT_BODY:
        parameters += [
            _query(name, schema, name in fields["required"]) for name, schema in properties.items()
        ]
    else:
        body = {
            "type": "object",
            "properties": properties,
            "required": fields["required"],
            "additionalProperties": False,
        }
        described["requestBody"] = {
            "required": bool(fields["required"]),
            "content": {"application/json": {"schema": body}},
        }
    return described


def _needs(endpoint: Endpoint) -> str:
    if endpoint.is_public:
        return "Needs no token."
    token = "an operator token" if endpoint.needs_operator else "a token"
    portal = " A portal token works too." if endpoint.admits_portal else ""
    return f"Needs {token} with {' and '.join(endpoint.scopes) or 'any scope'}.{portal}"


def _errors(endpoint: Endpoint) -> list[int]:
    reads = endpoint.method in METHODS_WITHOUT_BODY
    if endpoint.is_public:
        return [503] if reads else [400, 401, 413, 503]
    expires = "since" in endpoint.input.__struct_fields__ or "after" in endpoint.input.__struct_fields__
    statuses = [400, 401, 403, 404, 503]
    statuses += [] if endpoint.method in ("GET", "HEAD") else [409]
    statuses += [] if reads else [413]
    statuses += [410] if expires else []
    statuses += [412] if IF_MATCH in endpoint.safeguards else []
    statuses += [429] if endpoint.media_type == "text/event-stream" or endpoint.admits_portal else []
    return sorted(statuses)


def _response(description: str, schema: Json | None, media_type: str = "application/json") -> Json:
    return {"description": description, **({"content": {media_type: {"schema": schema}}} if schema else {})}


def _query(name: str, schema: Json, required: bool) -> Json:
    """Describes a query parameter. A query can't carry a union, so its first non-null member is shown."""
    plain = {key: value for key, value in schema.items() if key != "anyOf" and value is not None}
    while "anyOf" in schema:
        schema = next(form for form in schema["anyOf"] if form.get("type") != "null")
        plain |= {key: value for key, value in schema.items() if key != "anyOf"}
    return {"name": name, "in": "query", "required": required, "schema": plain}


def _referenced(paths: Json, components: Json) -> Json:
    """The components that something refers to.

    Inputs drop out, as their fields are inlined in the requests.
    """
    found: Json = {}
    while True:
        text = msgspec.json.encode([paths, found]).decode()
        more = {name: schema for name, schema in components.items() if f'"{REFERENCE}{name}"' in text}
        if len(more) == len(found):
            return found
        found = more
