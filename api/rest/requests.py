"""Reading what a request gives."""

import codecs
from typing import Any
from urllib.parse import parse_qsl

from litestar import Request
from litestar.exceptions import InternalServerException

from rowcast.api.operations.base.context import Runtime
from rowcast.api.operations.base.inputs import decode_object
from rowcast.api.operations.base.storable import check_storable
from rowcast.core.errors import InvalidInput

HttpRequest = Request[Any, Any, Any]
MAX_BODY_BYTES = 1024 * 1024
METHODS_WITHOUT_BODY = ("GET", "DELETE")


def runtime_of(request: HttpRequest) -> Runtime:
    runtime: Runtime = request.app.state.runtime
    return runtime


async def read_fields(request: HttpRequest) -> dict[str, Any]:
    """The query of a GET or DELETE, and otherwise the JSON body, which may be left out."""
    query = _read_query(request)
    if request.method in METHODS_WITHOUT_BODY:
        return query
    for name in query:
        raise InvalidInput(f"A {request.method} takes no query. Put {name} in the JSON body.", field=name)
    body = (await read_body(request)).removeprefix(codecs.BOM_UTF8)
    return decode_object(body) if body.strip() else {}


async def read_body(request: HttpRequest) -> bytes:
    try:
        return await request.body()
    except InternalServerException:
        # Litestar raises this when the client hangs up, which should not be logged as a server error.
        raise InvalidInput("The connection closed before the body ended.") from None


def _read_query(request: HttpRequest) -> dict[str, Any]:
    # Bytes that are not UTF-8 become surrogates, which are then refused by the name of their field.
    text = request.scope["query_string"].decode(errors="surrogateescape")
    query = {}
    for name, value in parse_qsl(text, keep_blank_values=True, errors="surrogateescape"):
        check_storable({name: value})
        if name in query:
            raise InvalidInput(f"{name} is given more than once.", field=name)
        query[name] = value
    # Forms and scripts send `since=` for a value that they don't have.
    return {name: value for name, value in query.items() if value}
