"""Passes a tool call's arguments through the SDK as one string, because its parser would round numbers."""

from collections.abc import Mapping
from typing import Any

import msgspec

from rowcast.api.operations.base.inputs import decode_object
from rowcast.core.errors import InvalidInput

MAX_ARGUMENT_BYTES = 1024 * 1024
_ARGUMENTS_KEY = "rowcast/json"
_decode_members = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


def wrap_arguments(message: bytes) -> bytes:
    """Replaces a tool call's arguments with their JSON text.

    A malformed message is left for the SDK to refuse.
    """
    try:
        members = _decode_members(message)
        if msgspec.json.decode(members["method"]) != "tools/call":
            return message
        parameters = _decode_members(members["params"])
        text = bytes(parameters["arguments"]).decode()
    except (KeyError, ValueError, RecursionError):
        return message
    if text == "null":
        return message
    return msgspec.json.encode({**members, "params": {**parameters, "arguments": {_ARGUMENTS_KEY: text}}})


def unwrap_arguments(arguments: Mapping[str, Any] | None) -> dict[str, Any]:
    if not arguments:
        return {}
    text = arguments.get(_ARGUMENTS_KEY)
    if not isinstance(text, str):
        # The SDK's parser lets these through.
        raise InvalidInput("The call is not valid JSON, which has no NaN or Infinity.")
    if len(text.encode()) > MAX_ARGUMENT_BYTES:
        raise InvalidInput("The arguments are larger than 1 MB.")
    return decode_object(text)
