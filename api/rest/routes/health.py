"""Probes for whatever runs Rowcast, and the API's description. None needs a token."""

from typing import Any

from litestar import head

from rowcast.api.operations.operator.health import Health, check_readiness
from rowcast.api.rest.openapi import describe_api
from rowcast.api.rest.requests import HttpRequest, runtime_of
from rowcast.api.rest.routing import route


async def liveness() -> Health:
    """Check that the process is running."""
    return Health()


async def readiness(request: HttpRequest) -> Health:
    """Check that the database answers and is migrated."""
    return await check_readiness(runtime_of(request))


# Uptime monitors and `wget --spider` ask with HEAD.
@head("/healthz")
async def liveness_without_body() -> None:
    await liveness()


@head("/readyz")
async def readiness_without_body(request: HttpRequest) -> None:
    await readiness(request)


async def get_schema(request: HttpRequest) -> dict[str, Any]:
    """Get this OpenAPI document."""
    return describe_api(request.app)


async def get_schema_file(request: HttpRequest) -> dict[str, Any]:
    """Get this OpenAPI document, under the name that tools look for."""
    return describe_api(request.app)


handlers = [
    route("GET", "/healthz", liveness),
    route("GET", "/readyz", readiness),
    liveness_without_body,
    readiness_without_body,
    route("GET", "/schema", get_schema),
    route("GET", "/schema/openapi.json", get_schema_file),
]
