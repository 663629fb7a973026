"""Printing. Pass text that came from a user or a row through `plain`, or use the helpers here, which do."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from rich.console import Console
from rich.table import Table
from rich.text import Text

from rowcast.core.terminal_text import printable

# Markup is off, so style text with `plain(text, style)`. Results go to `console`, and remarks to `remarks`.
console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
remarks = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def plain(value: object, style: str = "") -> Text:
    if isinstance(value, datetime):
        value = f"{value.astimezone():%Y-%m-%d %H:%M}"
    return Text("" if value is None else printable(str(value)), style)


def say(message: str, style: str = "") -> None:
    """A line of the command's result, on standard output."""
    console.print(plain(message, style))


def remark(message: str, style: str = "") -> None:
    """A line for the person, on standard error, where it stays out of pipes."""
    remarks.print(plain(message, style))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*headings, box=None, pad_edge=False, header_style="bold")
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    # The table is never narrowed to fit the terminal, since an id that is cut or wrapped can't be copied.
    Console(width=10_000).print(table)
