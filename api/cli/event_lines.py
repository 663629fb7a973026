"""An event as a few readable lines, for `tail` and `listen`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rich.text import Text

from rowcast.api.cli.output import plain
from rowcast.core import exact_json
from rowcast.core.terminal_text import printable_json

VERB_STYLES = {"created": "green", "updated": "yellow", "deleted": "red", "truncated": "red", "erased": "red"}
VALUE_WIDTH = 200


def type_label(event_type: str) -> Text:
    return plain(event_type, f"bold {VERB_STYLES.get(event_type.rpartition('.')[2], 'cyan')}")


def diff_lines(
    data: Mapping[str, Any], changed: Sequence[str], previous: Mapping[str, Any]
) -> Iterator[Text]:
    """What changed in an update; otherwise every field."""
    for field in changed or data:
        before = [_value(previous.get(field), "red"), Text(" → ")] if changed else []
        after = _value(data.get(field), "green" if changed else "")
        yield Text.assemble("    ", plain(field, "dim"), ": ", *before, after)


def _value(value: Any, style: str) -> Text:
    text = exact_json.encode(value).decode()
    # A number is never cut, as its first digits would read as another number.
    is_long = len(text) > VALUE_WIDTH and isinstance(value, str | list | dict)
    return plain(f"{text[:VALUE_WIDTH]}…" if is_long else text, style)


def json_line(value: Any) -> Text:
    """The value as JSON, in which anything that a terminal would act on is a \\u escape."""
    return Text(printable_json(exact_json.encode(value).decode()))
