"""Rowcast's API and dashboard as a part of a host application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from litestar import asgi
from litestar.handlers import ASGIRouteHandler
from litestar.types import Receive, Scope, Send

from rowcast.adapters.apps.extension import AppExtension
from rowcast.adapters.environment import read_settings
from rowcast.adapters.jobs.worker import run_worker
from rowcast.adapters.postgres.starting import check_setup
from rowcast.api.framework.app import App
from rowcast.api.rest import create_app
from rowcast.core.errors import InvalidInput
from rowcast.core.settings import Settings


class Embedded:
    """An ASGI application to mount in a host application.

    A host doesn't start the applications that it mounts, so also add `lifespan` to the host's lifespans.

    `settings` default to the ROWCAST_* variables. The worker runs `app`, whose async handlers then share
    the host's event loop, and so can use its clients and pools.
    """

    def __init__(
        self, settings: Settings | None = None, *, app: App | None = None, worker: bool = True
    ) -> None:
        self._settings = settings or read_settings()
        if not self._settings.database_url:
            raise InvalidInput(
                "No database is named. Set ROWCAST_DATABASE_URL, or pass Settings(database_url=...)."
            )
        if app and not worker:
            raise InvalidInput(
                "An app needs a worker. Leave out `app`, and run `rowcast worker --app` instead."
            )
        self._app, self._has_worker = app or App(), worker
        self._api = create_app(self._settings)
        self._is_running = False

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if not self._is_running:
            raise RuntimeError("Rowcast has not been started. Add its `lifespan` to the host application's.")
        # Litestar caches a request's URL, headers and body in `state`. Ours must not read a Litestar host's.
        await self._api({**scope, "state": {}}, receive, send)  # type: ignore[arg-type]

    def at(self, prefix: str) -> ASGIRouteHandler:
        """Mounts this under `prefix` in a Litestar host, which, unlike others, doesn't set `root_path`."""
        prefix = "/" + prefix.strip("/")

        @asgi(prefix, is_mount=True, copy_scope=True)
        async def forward(scope: Scope, receive: Receive, send: Send) -> None:
            root = (scope.get("root_path", "") + prefix).rstrip("/")
            rest = scope["path"].strip("/")
            ending = "/" if scope["raw_path"].endswith(b"/") else ""
            path = f"{root}/{rest}".rstrip("/") + ending
            await self({**scope, "root_path": root, "path": path}, receive, send)

        return forward

    @asynccontextmanager
    async def lifespan(self, host: object = None) -> AsyncIterator[None]:
        await check_setup(self._settings, for_worker=self._has_worker)
        stop = asyncio.Event()
        extension = AppExtension(self._app, loop=asyncio.get_running_loop())
        try:
            async with self._api.lifespan(), asyncio.TaskGroup() as tasks:
                if self._has_worker:
                    # A function gets only events from after it is saved, so save before the host can write.
                    await extension.save(self._api.state.runtime.database)
                    tasks.create_task(run_worker(self._settings, stop, extension))
                self._is_running = True
                try:
                    yield
                finally:
                    self._is_running = False
                    stop.set()
        finally:
            # `close` waits for the async handlers' pool, which runs on this loop, so it needs another thread.
            await asyncio.to_thread(extension.close)
