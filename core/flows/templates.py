"""Text with paths such as `{{data.email}}`.

The text is parsed before any value is filled in, so braces inside a value are never taken for a path.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import Any, Protocol

from rowcast.core import exact_json
from rowcast.core.errors import InvalidInput
from rowcast.core.events.event import RawEvent
from rowcast.core.filters import filter_fields, subject_of
from rowcast.core.filters.compiler import compile_reader
from rowcast.core.filters.parser import parse_expression
from rowcast.core.filters.syntax import Constant, Path

# A value can be 32 KB long, so this bounds what a field can grow to.
MAX_PATHS = 200
# A path can name these, as well as everything that a filter can, such as `data` and `actor`.
EVENT_FIELDS = {"id": "id", "resourceId": "resource_id", "occurredAt": "occurred_at"}

_PLACEHOLDER = re.compile(r"""\{\{((?:"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|[^{}"'])*+)\}\}""")
_AS_JSON = re.compile(r"(?P<path>.*)\|\s*json\s*", re.DOTALL)
_HINT = 'Write a path such as {{data.email}}, or {{"{{"}} for two opening braces.'
_NO_HELPERS = 'The only helper is json, as a whole value in a payload: {"total": "{{data.total | json}}"}.'


class Values:
    """The event that paths are read from. Its JSON is decoded at most once."""

    def __init__(self, event: RawEvent) -> None:
        self.event = event
        self.subject = subject_of(event)


Reader = Callable[[Values], Any]


@dataclass(frozen=True)
class Template:
    parts: tuple[str | Reader, ...]
    # Set where the whole text is `{{path | json}}`.
    typed: Reader | None = None

    @property
    def readers(self) -> list[Reader]:
        return [part for part in self.parts if not isinstance(part, str)]

    def fill(self, values: Values, escape: Callable[[str], str] = str) -> str:
        return "".join(
            part if isinstance(part, str) else escape(_as_text(part(values))) for part in self.parts
        )

    def value(self, values: Values) -> Any:
        return self.typed(values) if self.typed else self.fill(values)


class Parser(Protocol):
    def __call__(self, text: str, *, in_payload: bool = False) -> Template: ...


def literal(text: str, *, in_payload: bool = False) -> Template:
    """A parser that finds no paths. A function's actions use it, as their text may already hold row data."""
    return Template((text,))


@lru_cache(maxsize=1024)
def parse_template(text: str, *, in_payload: bool = False) -> Template:
    if in_payload and (whole := _PLACEHOLDER.fullmatch(text)) and (asked := _AS_JSON.fullmatch(whole[1])):
        read = _compile_path(asked["path"], whole.start(1))
        return Template((read,), None if isinstance(read, str) else read)
    parts: list[str | Reader] = []
    end = 0
    while (start := text.find("{{", end)) >= 0:
        if len(parts) == 2 * MAX_PATHS:
            raise InvalidInput(f"A field can hold at most {MAX_PATHS} paths.", position=start)
        if not (found := _PLACEHOLDER.match(text, start)):
            raise InvalidInput(f"This {{{{ has no closing }}}}. {_HINT}", position=start)
        parts += [text[end:start], _compile_path(found[1], found.start(1))]
        end = found.end()
    return Template((*parts, text[end:]))


def placeholders(text: str) -> Iterator[re.Match[str]]:
    """Each `{{…}}` of a text, whatever it holds."""
    return _PLACEHOLDER.finditer(text)


def template_fields(text: str) -> set[str]:
    """The fields of `data` that a text's paths name."""
    paths = (
        asked["path"] if (asked := _AS_JSON.fullmatch(each)) else each for each in _PLACEHOLDER.findall(text)
    )
    return {field for path in paths for field in filter_fields(path)}


def _compile_path(source: str, offset: int) -> str | Reader:
    if field := EVENT_FIELDS.get(source.strip()):
        return attrgetter(f"event.{field}")
    try:
        node = parse_expression(source)
    except InvalidInput as error:
        position = error.position or 0
        message = _NO_HELPERS if source.startswith("|", position) else error.message
        raise InvalidInput(message, position=offset + position) from None
    if isinstance(node, Constant) and isinstance(node.value, str):
        return node.value
    if not isinstance(node, Path):
        raise InvalidInput(f"Only a path can stand between {{{{ and }}}}. {_HINT}", position=offset)
    read = compile_reader(node)
    return lambda values: read(values.subject)


def _as_text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else exact_json.encode(value).decode()


def map_texts(value: Any, change: Callable[[str, str], Any], field: str) -> Any:
    """Copies a payload, replacing each string value with `change(string, name of its field)`."""
    if isinstance(value, dict):
        return {name: map_texts(member, change, f"{field}.{name}") for name, member in value.items()}
    if isinstance(value, list):
        return [map_texts(member, change, f"{field}[{index}]") for index, member in enumerate(value)]
    return change(value, field) if isinstance(value, str) else value


def one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())
