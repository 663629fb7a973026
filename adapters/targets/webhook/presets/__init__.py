"""The presets. Each is one TOML file in this folder, which is named for it."""

import tomllib
from functools import cache
from importlib.resources import files

import msgspec

from rowcast.core.errors import InvalidInput
from rowcast.core.shaping.presets import Preset


@cache
def load_presets() -> list[Preset]:
    documents = [
        {"name": file.name.removesuffix(".toml"), **tomllib.loads(file.read_text("utf-8"))}
        for file in files(__name__).iterdir()
        if file.name.endswith(".toml")
    ]
    return sorted(msgspec.convert(documents, list[Preset]), key=lambda each: (each.category, each.name))


def find_preset(name: str) -> Preset:
    for preset in load_presets():
        if preset.name == name:
            return preset
    names = ", ".join(each.name for each in load_presets())
    raise InvalidInput(f"There is no such preset. Use one of: {names}.", field="preset")
