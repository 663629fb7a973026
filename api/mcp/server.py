"""The MCP server, whatever its transport.

It uses the SDK's low-level `Server`, as `MCPServer` would derive its own schemas and errors with pydantic.
"""

from collections.abc import Awaitable, Callable
from typing import Any

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext

from rowcast.api.mcp import results
from rowcast.api.mcp.arguments import unwrap_arguments
from rowcast.api.mcp.catalog import INSTRUCTIONS, TOOLS
from rowcast.api.mcp.tools import Json, Tool
from rowcast.api.operations.base.context import Caller, Runtime
from rowcast.api.operations.base.unexpected_errors import report_unexpected_error
from rowcast.core import exact_json
from rowcast.core.errors import RowcastError
from rowcast.core.version import VERSION


def create_server(runtime: Runtime, identify: Callable[[], Awaitable[Caller]]) -> Server[Any]:
    """`identify` runs before every call. The transport must pass each message through `wrap_arguments`."""

    async def call_tool(
        context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if (tool := TOOLS.get(call.name)) is None:
            raise MCPError(types.INVALID_PARAMS, f"There is no such tool. The tools are {', '.join(TOOLS)}.")
        try:
            return _answer(
                results.bounded(await tool.call(runtime, await identify(), unwrap_arguments(call.arguments)))
            )
        except RowcastError as error:
            return _answer(results.explained(error, tool), is_error=True)
        except Exception as error:
            return _answer({"error": report_unexpected_error(error, tool.name)}, is_error=True)

    return Server(
        "rowcast",
        title="Rowcast",
        version=VERSION,
        instructions=INSTRUCTIONS,
        get_tool_input_schema=lambda name: TOOLS[name].input_schema if name in TOOLS else None,
        on_list_tools=_list_tools,
        on_call_tool=call_tool,
    )


async def _list_tools(
    context: ServerRequestContext[Any], page: types.PaginatedRequestParams | None
) -> types.ListToolsResult:
    return types.ListToolsResult(tools=[_describe(tool) for tool in TOOLS.values()])


def _describe(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        title=tool.name.replace("_", " ").capitalize(),
        description=tool.description,
        input_schema=tool.input_schema,
        annotations=types.ToolAnnotations(
            read_only_hint=tool.effect == "reads",
            destructive_hint=tool.effect == "changes",
            idempotent_hint=tool.effect != "adds",
            open_world_hint=tool.sends,
        ),
    )


def _answer(result: Json, *, is_error: bool = False) -> types.CallToolResult:
    text = exact_json.encode(result).decode()
    return types.CallToolResult(
        content=[types.TextContent(text=text)], structured_content=results.as_doubles(text), is_error=is_error
    )
