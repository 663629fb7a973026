"""A preset: a subscription for a known service, with `${name}` where the user's own values go."""

import re
import string
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from rowcast.core.errors import InvalidInput
from rowcast.core.flows.templates import map_texts


class PresetParameter(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    description: str
    pattern: Annotated[str, Meta(description="A regular expression that the whole value must match.")]
    example: str
    default: Annotated[str | None, Meta(description="Null if a value must be given.")] = None


class PresetSecret(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A named secret that the subscription uses, and that the user must set."""

    name: str
    description: str


class Preset(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    title: str
    category: Literal["chat", "search"]
    description: str
    parameters: list[PresetParameter]
    secrets: list[PresetSecret]
    subscription: Annotated[dict[str, Any], Meta(description="`${name}` stands for a parameter's value.")]


class FilledPreset(msgspec.Struct):
    subscription: Annotated[dict[str, Any], Meta(description="A body for POST /api/subscriptions.")]
    secrets: list[PresetSecret]


def fill(preset: Preset, given: Mapping[str, str]) -> FilledPreset:
    names = [parameter.name for parameter in preset.parameters]
    if unknown := sorted(given.keys() - names):
        message = f"{preset.name} takes no {unknown[0][:100]!r}. It takes: {', '.join(names)}."
        raise InvalidInput(message, field="values")
    values = {each.name: _value_of(each, given.get(each.name, "").strip()) for each in preset.parameters}

    def substitute(text: str, field: str = "") -> str:
        return string.Template(text).substitute(values)

    secrets = [PresetSecret(substitute(each.name), each.description) for each in preset.secrets]
    return FilledPreset(map_texts(preset.subscription, substitute, ""), secrets)


def _value_of(parameter: PresetParameter, given: str) -> str:
    value = given or parameter.default
    if value is None or not re.fullmatch(parameter.pattern, value, re.DOTALL):
        # The value is not quoted, as a URL may have been pasted with its token.
        fault = "is required" if value is None else "can't have that value"
        message = f"{parameter.name} {fault}. {parameter.description} For example: {parameter.example}"
        raise InvalidInput(message, field=f"values.{parameter.name}")
    return value
