"""Streamable HTTP. Each request stands alone, so any API process can answer it."""

from typing import Any
from urllib.parse import urlsplit

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings

from rowcast.api.mcp.arguments import wrap_arguments
from rowcast.api.mcp.server import create_server
from rowcast.api.operations.base.context import Caller, Runtime
from rowcast.core.settings import Settings

LOOPBACK_ORIGINS = ["http://localhost:*", "http://127.0.0.1:*", "http://[::1]:*"]


class Exchange:
    """The ASGI application that answers one request, whose caller is known and whose body has been read."""

    def __init__(self, runtime: Runtime, caller: Caller, body: bytes) -> None:
        async def identify() -> Caller:
            return caller

        self._unread = [{"type": "http.request", "body": wrap_arguments(body), "more_body": False}]
        self._manager = StreamableHTTPSessionManager(
            create_server(runtime, identify),
            stateless=True,
            json_response=True,
            security_settings=_security(runtime.settings),
        )

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        async def receive_again() -> Any:
            return self._unread.pop() if self._unread else await receive()

        async with self._manager.run():
            await self._manager.handle_request(scope, receive_again, send)


def _security(settings: Settings) -> TransportSecuritySettings:
    """Refuses other sites' pages, by their Origin.

    Host is not checked, because proxies and private networks give a server many names. A page that uses
    DNS rebinding is still refused: it sends its own Origin, and has no token.
    """
    public = urlsplit(settings.public_url or "")
    own = [f"{public.scheme}://{public.netloc}"] if public.netloc else []
    return TransportSecuritySettings(validate_host=False, allowed_origins=[*own, *LOOPBACK_ORIGINS])
