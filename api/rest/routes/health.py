"""Liveness and readiness probes. They need no token."""

from litestar import head

from rowcast.api.operations.operator.health import Health, check_readiness
from rowcast.api.rest.requests import HttpRequest, runtime_of
from rowcast.api.rest.routing import route


async def liveness() -> Health:
    """Check that the process is running."""
    return Health()


async def readiness(request: HttpRequest) -> Health:
    """Check that the database answers, accepts writes and is migrated."""
    return await check_readiness(runtime_of(request))


# Uptime monitors and `wget --spider` ask with HEAD.
@head("/healthz")
async def liveness_without_body() -> None:
    await liveness()


@head("/readyz")
async def readiness_without_body(request: HttpRequest) -> None:
    await readiness(request)


handlers = [
    route("GET", "/healthz", liveness),
    route("GET", "/readyz", readiness),
    liveness_without_body,
    readiness_without_body,
]
