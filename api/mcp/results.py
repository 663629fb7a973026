"""What a tool answers: JSON of bounded size, or an error with a hint at its cure."""

import json
from decimal import Decimal
from typing import Any

from rowcast.api.mcp.tools import Json, Tool
from rowcast.core import errors, exact_json

# This fits the largest event, and is about the most that MCP clients accept in one result.
MAX_RESULT_BYTES = 60_000
# JavaScript's largest exact integer.
_MAX_SAFE_INTEGER = 2**53 - 1


def bounded(result: object) -> Json:
    """The result as plain JSON. While it is too large, its largest list loses entries from the end."""
    plain: Json = exact_json.decode(exact_json.encode(result))
    excess = len(exact_json.encode(plain)) - MAX_RESULT_BYTES
    if excess <= 0:
        return plain
    sizes = {
        name: [len(exact_json.encode(entry)) + 1 for entry in entries]
        for name, entries in plain.items()
        if isinstance(entries, list)
    }
    totals = {name: sum(each) for name, each in sizes.items()}
    omitted: dict[str, int] = {}
    # A single object is never cut: an agent might send its shortened lists back.
    while excess > 0 and "id" not in plain and (long := [name for name in sizes if len(sizes[name]) > 1]):
        name = max(long, key=totals.__getitem__)
        size = sizes[name].pop()
        plain[name].pop()
        excess, totals[name] = excess - size, totals[name] - size
        omitted[name] = omitted.get(name, 0) + 1
    if not omitted:
        return plain
    if "nextCursor" in plain:
        (name,) = omitted
        return plain | {"nextCursor": plain[name][-1]["id"]}
    return plain | {"omitted": omitted}


def as_doubles(text: str) -> Json | None:
    """The JSON as clients parse structured content, or None if that would change a number."""

    def fraction(digits: str) -> float:
        if Decimal(repr(float(digits))) != Decimal(digits):
            raise ValueError
        return float(digits)

    def integer(digits: str) -> int:
        if abs(int(digits)) > _MAX_SAFE_INTEGER:
            raise ValueError
        return int(digits)

    try:
        parsed: Json = json.loads(text, parse_float=fraction, parse_int=integer)
    except ValueError:
        return None
    return parsed


def explained(error: errors.RowcastError, tool: Tool) -> Json:
    """The REST API's error, and a `hint`."""
    parts: dict[str, Any] = {
        "error": error.message.encode(errors="replace").decode(),
        "field": error.field,
        "position": error.position,
        "hint": _hint(error, tool),
    }
    return {name: value for name, value in parts.items() if value is not None}


def _hint(error: errors.RowcastError, tool: Tool) -> str | None:
    if isinstance(error, errors.NotAuthenticated | errors.Forbidden):
        return "No change to the call will help. Ask the user for another token: `rowcast token create`."
    if isinstance(error, errors.PreconditionFailed):
        return f"get_{tool.name.partition('_')[2]} gives it as it is now, with its new `etag`."
    if error.field == "storeId":
        return "Leave storeId out to use the token's own store."
    if isinstance(error, errors.NotFound):
        lister = {"subscriptionId": "list_subscriptions", "flowId": "list_flows", "eventId": "list_events"}
        return f"{lister.get(error.field or '', tool.ids_from)} gives the ids in this store."
    if not isinstance(error, errors.InvalidInput):
        return None
    argument = (error.field or "").partition(".")[0].partition("[")[0]
    if argument in ("trigger", "actions"):
        return "describe_flows explains triggers and actions, with examples."
    if argument == "filter":
        return "describe_events gives the grammar, with examples. check_filter tries a filter out."
    if argument in ("topics", "type", "events") and argument in tool.input_schema["properties"]:
        return "describe_events lists this store's topics, and the rules for patterns."
    schema = tool.input_schema
    nested = schema["properties"].get(argument, {})
    owner, schema = (argument, nested) if "properties" in nested else (tool.name, schema)
    names = [name if name in schema["required"] else f"{name}?" for name in schema["properties"]]
    return f"{owner} takes {{{', '.join(names)}}}."
