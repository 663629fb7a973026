"""Serves an operation at a path. Its signature says what is parsed, and what the OpenAPI document shows."""

import inspect
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_type_hints
from urllib.parse import unquote

from litestar import Response
from litestar.handlers import HTTPRouteHandler

from rowcast.api.operations.base.context import Context, Scope, enter_store
from rowcast.api.operations.base.inputs import Input, parse, without_read_only
from rowcast.api.operations.base.safeguards import Safeguard, as_keywords, safeguards_of
from rowcast.api.operations.base.storable import check_storable
from rowcast.api.rest.answers import json_response
from rowcast.api.rest.authentication import authenticate
from rowcast.api.rest.requests import METHODS_WITHOUT_BODY, HttpRequest, read_fields, runtime_of
from rowcast.api.rest.spooling import spooled
from rowcast.api.rest.v1.ids import WEBHOOK
from rowcast.core.errors import InvalidInput

Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE"]


@dataclass(frozen=True)
class Endpoint:
    method: Method
    path: str
    function: Callable[..., Awaitable[Any]]
    # The shape of the answer for each status. The first status is the usual one.
    answers: Mapping[int, Any]
    media_type: str = "application/json"
    creates_store: bool = False
    parameters: Mapping[str, Any] = field(default_factory=dict)
    safeguards: tuple[Safeguard, ...] = ()

    @property
    def is_public(self) -> bool:
        return Context not in self.parameters.values()

    @property
    def scopes(self) -> tuple[Scope, ...]:
        return () if self.is_public else tuple(vars(self.function)["scopes"])

    @property
    def needs_operator(self) -> bool:
        return not self.is_public and vars(self.function)["needs_operator"]

    @property
    def admits_portal(self) -> bool:
        return not self.is_public and vars(self.function)["admits_portal"]

    @property
    def path_names(self) -> list[str]:
        return re.findall(r"\{(\w+)", self.path)

    @property
    def input(self) -> type[Input]:
        shapes = (
            hint for hint in self.parameters.values() if isinstance(hint, type) and issubclass(hint, Input)
        )
        return next(shapes, Input)


def route(
    method: Method,
    path: str,
    function: Callable[..., Awaitable[Any]],
    *,
    status: int = 200,
    answers: Mapping[int, Any] | None = None,
    media_type: str = "application/json",
    creates_store: bool = False,
    input: type[Input] | None = None,
) -> HTTPRouteHandler:
    """A handler that calls `function` with what its parameters' types ask for.

    `Context`: the caller; a function that takes none is public. `str`: the path's next `{part}`,
    of which the last may be a `{part:path}` that takes slashes.
    An `Input`: the query of a GET or DELETE, or else the body. `HttpRequest`: the request itself.
    The keywords `if_match` and `idempotency_key`: the headers of those names.
    The result is sent as JSON with `status`, and None as 204. A function that returns its own `Response`
    lists each status and its shape in `answers`. `input` is a stricter kind of the function's `Input`.
    `creates_store` lets an operator name a new store, which the operation or its event will make.
    """
    hints = get_type_hints(function)
    result = hints["return"]
    parameters = {
        name: input if input and issubclass(input, hints[name]) else hints[name]
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind is not parameter.KEYWORD_ONLY
    }
    answers = answers or ({204: None} if result is type(None) else {status: result})
    endpoint = Endpoint(
        method, path, function, answers, media_type, creates_store, parameters, safeguards_of(function)
    )

    async def handle(request: HttpRequest) -> Response[Any]:
        arguments, keywords = await _arguments(endpoint, request)
        result = await function(*arguments, **keywords)
        return spooled(result if isinstance(result, Response) else json_response(result, next(iter(answers))))

    typed_path = re.sub(r"\{(\w+)\}", r"{\1:str}", path)
    return HTTPRouteHandler(typed_path, http_method=method, status_code=200, opt={"endpoint": endpoint})(
        handle
    )


async def _arguments(endpoint: Endpoint, request: HttpRequest) -> tuple[list[Any], dict[str, Any]]:
    by_type: dict[Any, Any] = {HttpRequest: request}
    fields: dict[str, Any] = {}
    if not endpoint.is_public:
        # Rights come first, so that nothing is read or parsed for a caller without them.
        caller = await authenticate(request)
        caller.require_rights_for(endpoint.function)
        fields = await read_fields(request)
        store_id = fields.pop("storeId", None)
        if endpoint.method == "PATCH" and "id" in fields:
            fields = _editable_part(endpoint, request, fields)
        by_type[Context] = await enter_store(
            runtime_of(request), caller, store_id, may_be_new=endpoint.creates_store
        )
        by_type[endpoint.input] = parse(
            endpoint.input, fields, from_text=endpoint.method in METHODS_WITHOUT_BODY
        )
    path_values = _path_values(endpoint, request)
    headers = {
        each: ", ".join(request.headers.getall(each.header))
        for each in endpoint.safeguards
        if each.header in request.headers
    }
    keywords = as_keywords(headers, " ".join([endpoint.method, endpoint.path, *path_values]), fields)
    remaining = iter(path_values)
    return [
        next(remaining) if hint is str else by_type[hint] for hint in endpoint.parameters.values()
    ], keywords


def _editable_part(endpoint: Endpoint, request: HttpRequest, fields: dict[str, Any]) -> dict[str, Any]:
    named = _path_values(endpoint, request)[-1]
    # v1 shows an id with its prefix, and its paths also take one without.
    if fields["id"] not in (named, WEBHOOK + named):
        raise InvalidInput("The id in the body is not the one in the path. An id can't change.", field="id")
    return without_read_only(fields, endpoint.input, endpoint.answers[200])


def _path_values(endpoint: Endpoint, request: HttpRequest) -> list[str]:
    check_storable(request.path_params)
    values = [request.path_params[name] for name in endpoint.path_names]
    if endpoint.path.endswith(":path}"):
        # Read from the raw path, because Litestar drops repeated and trailing slashes, which a key may hold.
        start = endpoint.path.rpartition("{")[0].format_map(request.path_params)
        values[-1] = unquote(request.scope["raw_path"]).partition(start)[2]
    return values
