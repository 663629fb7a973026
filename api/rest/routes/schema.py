"""The OpenAPI document. It needs no token."""

from typing import Any

from rowcast.api.rest.openapi import describe_api
from rowcast.api.rest.requests import HttpRequest
from rowcast.api.rest.routing import route


async def get_schema(request: HttpRequest) -> dict[str, Any]:
    """Get this OpenAPI document."""
    return describe_api(request.app)


async def get_schema_file(request: HttpRequest) -> dict[str, Any]:
    """Get this OpenAPI document, under the name that tools look for."""
    return describe_api(request.app)


handlers = [route("GET", "/schema", get_schema), route("GET", "/schema/openapi.json", get_schema_file)]
