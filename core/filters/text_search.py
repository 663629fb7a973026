"""Finds events by what people type: a word, an email address, an order number."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

from rowcast.core.events.event import LoggedEvent
from rowcast.core.filters.subject import subject_of

_TERM = re.compile(r""""([^"]*)"|'([^']*)'(?!\S)|(\S+)""")
# What comes along with a word that is copied from a sentence or a mail, or whose quote is still open.
_BEFORE_WORD, _AFTER_WORD = '"(<#', '")>.,;:!?'
_STRAIGHT_QUOTES = str.maketrans("‘’“”„", '\'\'"""')
_NUMBER = re.compile("#?([0-9]+)")
# Nearly any short number occurs in some time or UUID, and nobody who types one means that.
_TIME_OR_UUID = re.compile(
    r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)([t ]\d\d:[\d:.]*(z|[+-][\d:]+)?)?"
    r"|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
)


def compile_search(text: str) -> Callable[[LoggedEvent], bool]:
    """Holds if each word, or quoted phrase, is in one of the event's values, in any case."""
    terms = (double or single or _bare(word) for double, single, word in _TERM.findall(_folded(text)))
    tests = [_test_for(term) for term in terms if term]

    def matches(event: LoggedEvent) -> bool:
        values = [_folded(value) for value in _values_of(event)]
        return all(term(values) for term in tests)

    return matches


def _folded(text: str) -> str:
    """Evens out what keyboards differ in: case, curly quotes, and how an accent is encoded."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", text.casefold()).translate(_STRAIGHT_QUOTES)


def _bare(word: str) -> str:
    return word.lstrip(_BEFORE_WORD).removeprefix("mailto:").rstrip(_AFTER_WORD) or word.strip('"')


def _test_for(term: str) -> Callable[[list[str]], bool]:
    if number := _NUMBER.fullmatch(term):
        whole = re.compile(rf"(?<![0-9])(?<![0-9]\.)0*{number[1]}(?![0-9])")
        return lambda values: any(
            number[1] in value and whole.search(_TIME_OR_UUID.sub(" ", value)) for value in values
        )
    return lambda values: any(term in value for value in values)


def _values_of(event: LoggedEvent) -> Iterator[str]:
    """Leaves out the names of fields, which every event of a table would match."""
    subject = subject_of(event)
    waiting: list[Any] = [event.type, event.resource_id, event.actor, event.actor_name]
    waiting += [subject.data, subject.previous, subject.context]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value
        elif value is not None and not isinstance(value, bool):
            yield str(value)
