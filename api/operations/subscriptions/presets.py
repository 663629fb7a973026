"""Presets, which fill in a subscription for a chat service or a search index."""

from typing import Annotated

from msgspec import Meta, field

from rowcast.adapters.targets.webhook.presets import find_preset, load_presets
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.inputs import Input, Output
from rowcast.core.shaping.presets import FilledPreset, Preset, fill


class PresetList(Output):
    presets: list[Preset]


class PresetValues(Input):
    preset: Annotated[str, Meta(description="Its name.", examples=["slack"])]
    values: Annotated[
        dict[str, Annotated[str, Meta(max_length=4000)]], Meta(description="By the names of its parameters.")
    ] = field(default_factory=dict)


@operation("settings:read")
async def list_presets(context: Context) -> PresetList:
    """List the presets for chat services and search indexes, with their parameters."""
    return PresetList(load_presets())


@operation("settings:read")
async def fill_preset(context: Context, given: PresetValues) -> FilledPreset:
    """Fill in a preset. It gives a subscription to create and the secrets to set, and saves nothing."""
    return fill(find_preset(given.preset), given.values)
