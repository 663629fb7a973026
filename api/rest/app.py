"""The Litestar application."""

import importlib
import pkgutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from litestar import Litestar
from litestar.datastructures import State

from rowcast.adapters.http import Resolver
from rowcast.api.operations.base.context import open_runtime
from rowcast.api.rest import routes
from rowcast.api.rest.errors import answer_error
from rowcast.api.rest.requests import MAX_BODY_BYTES
from rowcast.core.settings import Settings

# Modules of routes that need no token and that the portal's own server has too.
_SERVED_WITH_PORTAL = ("health", "portal")


def create_app(settings: Settings, resolver: Resolver | None = None) -> Litestar:
    """The API, with no worker. While it runs, `app.state.runtime` is its Runtime."""
    return _assemble(_all_modules(), settings, resolver)


def create_portal_app(settings: Settings, resolver: Resolver | None = None) -> Litestar:
    """Only the portal's pages and the routes of portal tokens. It knows no other kind of token."""
    return _assemble(_all_modules(), settings, resolver, portal_only=True)


def create_health_app(settings: Settings) -> Litestar:
    """Only `/healthz` and `/readyz`, for a worker."""
    return _assemble(["health"], settings, None)


def _all_modules() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(routes.__path__)]


def _serves_portal(module_name: str, handler: Any) -> bool:
    endpoint = handler.opt.get("endpoint")
    return module_name in _SERVED_WITH_PORTAL or (endpoint is not None and endpoint.admits_portal)


def _assemble(
    module_names: list[str], settings: Settings, resolver: Resolver | None, *, portal_only: bool = False
) -> Litestar:
    @asynccontextmanager
    async def keep_runtime(app: Litestar) -> AsyncIterator[None]:
        async with open_runtime(settings, resolver) as runtime:
            app.state.runtime = runtime
            yield

    modules = [importlib.import_module(f"{routes.__name__}.{name}") for name in module_names]
    return Litestar(
        route_handlers=[
            handler
            for name, module in zip(module_names, modules, strict=True)
            for handler in module.handlers
            if not portal_only or _serves_portal(name, handler)
        ],
        state=State({"portal_only": portal_only}),
        lifespan=[keep_runtime, *(module.lifespan for module in modules if hasattr(module, "lifespan"))],
        exception_handlers={Exception: answer_error},
        request_max_body_size=MAX_BODY_BYTES,
        # `openapi.py` builds the OpenAPI document, and whoever starts the process configures logging.
        openapi_config=None,
        logging_config=None,
    )
