"""The Litestar application."""

import importlib
import pkgutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from litestar import Litestar

from rowcast.adapters.http import Resolver
from rowcast.api.operations.base.context import open_runtime
from rowcast.api.rest import routes
from rowcast.api.rest.errors import answer_error
from rowcast.api.rest.requests import MAX_BODY_BYTES
from rowcast.core.settings import Settings


def create_app(settings: Settings, resolver: Resolver | None = None) -> Litestar:
    """The API, with no worker. While it runs, `app.state.runtime` is its Runtime."""
    return _assemble([module.name for module in pkgutil.iter_modules(routes.__path__)], settings, resolver)


def create_health_app(settings: Settings) -> Litestar:
    """Only `/healthz` and `/readyz`, for a worker."""
    return _assemble(["health"], settings, None)


def _assemble(module_names: list[str], settings: Settings, resolver: Resolver | None) -> Litestar:
    @asynccontextmanager
    async def keep_runtime(app: Litestar) -> AsyncIterator[None]:
        async with open_runtime(settings, resolver) as runtime:
            app.state.runtime = runtime
            yield

    modules = [importlib.import_module(f"{routes.__name__}.{name}") for name in module_names]
    return Litestar(
        route_handlers=[handler for module in modules for handler in module.handlers],
        lifespan=[keep_runtime, *(module.lifespan for module in modules if hasattr(module, "lifespan"))],
        exception_handlers={Exception: answer_error},
        request_max_body_size=MAX_BODY_BYTES,
        # `openapi.py` builds the OpenAPI document, and whoever starts the process configures logging.
        openapi_config=None,
        logging_config=None,
    )
