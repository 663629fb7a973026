"""Serve MCP to an agent over standard input and output."""

import click

from rowcast.adapters.environment import read_secret
from rowcast.api.cli.runtime import with_runtime
from rowcast.api.cli.stopping import stop_by_cancelling
from rowcast.api.operations.access.tokens import authenticate
from rowcast.api.operations.base.context import Runtime
from rowcast.core.errors import NotAuthenticated


@click.command()
@with_runtime
async def command(runtime: Runtime) -> None:
    """Serve MCP to an agent over standard input and output.

    The agent starts this command, and acts as the token in ROWCAST_TOKEN. It runs no worker.
    `rowcast serve` has the same tools at /mcp, where an agent needs no access to the database.
    """
    token = read_secret("ROWCAST_TOKEN")
    if not token:
        raise NotAuthenticated("Set ROWCAST_TOKEN to the agent's token. `rowcast token create` makes one.")
    await authenticate(runtime, token)
    from rowcast.api.mcp.stdio import serve_stdio

    with stop_by_cancelling():
        await serve_stdio(runtime, token)
