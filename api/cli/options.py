"""Kinds of option that several commands take."""

from collections.abc import Sequence
from typing import Any

import click


class Names(click.Option):
    """A list, with commas or by repeating the option. Absent gives None, and an empty value an empty list."""

    def __init__(self, declarations: Sequence[str], **options: Any) -> None:
        super().__init__(declarations, multiple=True, callback=_split, **options)


def _split(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    names = [name.strip() for value in values for name in value.split(",") if name.strip()]
    return names if values else None
