"""`--health-port`: liveness and readiness probes for a process that serves no API."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from rowcast.api.cli.ports import bind, url_of
from rowcast.core.settings import Settings

logger = logging.getLogger(__name__)


@asynccontextmanager
async def serving_health(settings: Settings, host: str, port: int | None) -> AsyncIterator[None]:
    """Serves `/healthz` and `/readyz` for the length of the block, or nothing if there is no port."""
    if port is None:
        yield
        return
    # Imported here, so that a worker without a health port doesn't load the web framework.
    from rowcast.api.rest.app import create_health_app
    from rowcast.api.rest.server import serving

    with bind(host, port, "--health-port") as listener:
        async with serving(create_health_app(settings), listener):
            logger.info("Serving /healthz and /readyz on %s", url_of(listener))
            yield
