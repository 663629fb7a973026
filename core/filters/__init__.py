"""Filters: predicates over an event, written as an expression or as an object. See docs/filters.md."""

from functools import lru_cache
from typing import Any, NamedTuple

from rowcast.core.errors import InvalidInput
from rowcast.core.filters.compiler import Predicate, compile_test
from rowcast.core.filters.fields import fields_in
from rowcast.core.filters.objects import object_text, parse_checked_object, parse_object
from rowcast.core.filters.parser import parse_expression
from rowcast.core.filters.subject import Subject, subject_from, subject_of
from rowcast.core.filters.syntax import All, Node, filter_error
from rowcast.core.filters.tokens import leading_space

__all__ = [
    "FilterSource",
    "Predicate",
    "Subject",
    "compile_filter",
    "compile_stages",
    "filter_fields",
    "subject_from",
    "subject_of",
]

FilterSource = str | dict[str, Any]


class Stages(NamedTuple):
    """A filter, and its first clause as a cheap test to run first: if that fails, so does `whole`."""

    first_clause: Predicate
    whole: Predicate


def _stages(node: Node) -> Stages:
    whole = compile_test(node)
    if isinstance(node, All) and len(node.operands) > 1:
        return Stages(compile_test(node.operands[0]), whole)
    return Stages(whole, whole)


_EVERYTHING = _stages(All(()))


def compile_filter(source: FilterSource | None) -> Predicate:
    """Compile a filter, or raise InvalidInput. The predicate itself never raises.

    None, blank text and `{}` match every event. Text that opens with `{` is an object filter as JSON, which
    is how one arrives in a query string, a form or a command line.
    """
    return compile_stages(source).whole


def compile_stages(source: FilterSource | None) -> Stages:
    if source is None:
        return _EVERYTHING
    if isinstance(source, str):
        return _compile_text(source)
    if isinstance(source, dict):
        return _compile_object(object_text(source))
    raise filter_error(
        'A filter is an expression such as data.total > 100, or an object such as {"total": 100}.'
    )


def filter_fields(source: FilterSource | None) -> frozenset[str]:
    """The fields of `data` that a filter names. An invalid filter names none."""
    try:
        return _fields_of_text(object_text(source) if isinstance(source, dict) else source or "")
    except InvalidInput:
        return frozenset()


@lru_cache(maxsize=4096)
def _fields_of_text(text: str) -> frozenset[str]:
    return frozenset(fields_in(_parse_text(text)))


def _parse_text(text: str) -> Node:
    start = leading_space(text)
    return parse_object(text, start) if text.startswith("{", start) else parse_expression(text)


@lru_cache(maxsize=4096)
def _compile_text(text: str) -> Stages:
    return _stages(_parse_text(text))


@lru_cache(maxsize=4096)
def _compile_object(text: str) -> Stages:
    return _stages(parse_checked_object(text))
