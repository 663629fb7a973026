import json
import sys
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from decimal import Decimal

import pytest
from anyio.from_thread import start_blocking_portal


class Agent:
    """The official client, for tests that are not async."""

    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self.client.list_tools).tools}

    def result(self, tool, /, **arguments):
        return self._portal.call(self.client.call_tool, tool, arguments)

    def call(self, tool, /, **arguments):
        return self._json(self.result(tool, **arguments), is_error=False)

    def refusal(self, tool, /, **arguments):
        return self._json(self.result(tool, **arguments), is_error=True)

    def _json(self, result, is_error):
        (content,) = result.content
        assert result.is_error == is_error, content.text
        return json.loads(content.text, parse_float=Decimal)


@pytest.fixture
def connect(server, cli):
    """`connect(token, transport, mode)` gives an Agent. The token by default has all four scopes."""
    import httpx2
    from mcp import Client, StdioServerParameters
    from mcp.client.streamable_http import streamable_http_client

    @asynccontextmanager
    async def open_client(token, transport, mode, url):
        async with AsyncExitStack() as stack:
            if transport == "stdio":
                target = StdioServerParameters(
                    command=sys.executable,
                    args=["-m", "rowcast.api.cli", "mcp"],
                    env=cli.environment | {"ROWCAST_TOKEN": token},
                    cwd=cli.folder,
                )
            else:
                headers = {"Authorization": f"Bearer {token}"}
                http = httpx2.AsyncClient(headers=headers, trust_env=False, verify=False, timeout=60)
                target = streamable_http_client(url, http_client=await stack.enter_async_context(http))
            yield await stack.enter_async_context(Client(target, mode=mode))

    with start_blocking_portal() as portal, ExitStack() as clients:

        def open_agent(token=None, transport="http", mode="auto", url=f"{server.url}/mcp"):
            opening = open_client(token or server.token(), transport, mode, url)
            return Agent(portal, clients.enter_context(portal.wrap_async_context_manager(opening)))

        yield open_agent


@pytest.fixture
def agent(connect):
    return connect()
