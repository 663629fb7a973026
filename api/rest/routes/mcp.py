"""The MCP endpoint."""

import asyncio
from importlib import import_module

from litestar import post
from litestar.types import ASGIApp

from rowcast.api.rest.authentication import authenticate
from rowcast.api.rest.requests import HttpRequest, runtime_of


@post("/mcp")
async def answer_mcp(request: HttpRequest) -> ASGIApp:
    caller = await authenticate(request)
    body = await request.body()
    # The MCP SDK is slow to import, so it is imported on first use, in a thread that blocks no other request.
    await asyncio.to_thread(import_module, "rowcast.api.mcp.http")
    from rowcast.api.mcp.http import Exchange

    return Exchange(runtime_of(request), caller, body)


handlers = [answer_mcp]
