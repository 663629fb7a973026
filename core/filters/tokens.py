"""Splits an expression into tokens."""

import re
from decimal import Decimal
from typing import Any

import msgspec

from rowcast.core.errors import InvalidInput
from rowcast.core.filters import hints
from rowcast.core.filters.syntax import MAX_CHARACTERS, MAX_TOKENS, filter_error

# Byte-order marks and zero-width spaces come along unseen with pasted text.
_SPACE = re.compile(r"[\s\ufeff\u200b-\u200f\u2060]*")
_KINDS = r"""
      (?P<number> -?[0-9]++ (?:\.[0-9]++)?+ (?![\w.:-]) )
    | (?P<word>   (?![0-9]) \w+ )
    | (?P<string> "(?:[^"\\]|\\["'\\ntr])*+" | '(?:[^'\\]|\\["'\\ntr])*+' )
    | (?P<symbol> [=!]=(?!=) | [<>]= | <(?!>) | [>()\[\],.] )
"""
# A match takes one token and the space after it. ===, !== and <> match nothing, so that they get a hint.
_TOKEN = re.compile(rf"(?:{_KINDS}){_SPACE.pattern}", re.VERBOSE)
_TOKEN_AFTER_DOT = re.compile(rf"(?:(?P<segment>\w+)|{_KINDS}){_SPACE.pattern}", re.VERBOSE)
_NUMBER_START = re.compile(r"-?[0-9]")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPES = {'"': '"', "'": "'", "\\": "\\", "n": "\n", "t": "\t", "r": "\r"}

# Postgres can store neither NUL nor half of a surrogate pair.
UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


class FilterToken(msgspec.Struct, frozen=True, gc=False):
    # "word", "segment", "number", "string", "symbol" or "end".
    # A segment is the word after a dot, where keywords and digits are only names.
    kind: str
    text: str
    position: int
    value: Any = None


def leading_space(text: str, position: int = 0) -> int:
    """Where the space that starts at `position` ends."""
    space = _SPACE.match(text, position)
    return space.end() if space else position


def tokenize(text: str) -> list[FilterToken]:
    """The tokens of `text`, closed by one of kind "end"."""
    if len(text) > MAX_CHARACTERS:
        raise filter_error(
            f"A filter can have at most {MAX_CHARACTERS} characters; this one has {len(text)}.",
            MAX_CHARACTERS,
        )
    if found := UNSTORABLE.search(text):
        raise filter_error(f"A filter can't hold the character {hints.name_of(found[0])}.", found.start())
    tokens: list[FilterToken] = []
    position, pattern = leading_space(text), _TOKEN
    while position < len(text):
        if len(tokens) == MAX_TOKENS:
            raise filter_error(f"A filter can have at most {MAX_TOKENS} tokens.", position)
        found = pattern.match(text, position)
        if found is None:
            raise _unexpected(text, position)
        kind = found.lastgroup or ""
        spelling = found[kind]
        if kind == "string":
            tokens.append(FilterToken(kind, spelling, position, _unescaped(spelling[1:-1])))
        elif kind == "number":
            tokens.append(
                FilterToken(kind, spelling, position, (Decimal if "." in spelling else int)(spelling))
            )
        else:
            tokens.append(FilterToken(kind, spelling, position))
        position, pattern = found.end(), _TOKEN_AFTER_DOT if spelling == "." else _TOKEN
    return [*tokens, FilterToken("end", "", len(text))]


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: _ESCAPES[found[1]], text) if "\\" in text else text


def _unexpected(text: str, position: int) -> InvalidInput:
    """The error for text at which no token starts."""
    if _NUMBER_START.match(text, position):
        return filter_error(hints.NUMBER, position)
    if text[position] in "\"'":
        return _bad_string(text, position)
    hint = hints.for_foreign_symbol(text, position)
    return filter_error(
        hint or f"Unexpected character {hints.name_of(text[position])}. {hints.ODD_NAME}", position
    )


def _bad_string(text: str, start: int) -> InvalidInput:
    for escape in _ESCAPE.finditer(text, start):
        if escape[1] not in _ESCAPES:
            return filter_error(hints.ESCAPE, escape.start())
    if curly := hints.CURLY_QUOTE.search(text, start):
        return filter_error(f"This string is never closed. {hints.STRAIGHT_QUOTES}", curly.start())
    return filter_error(f"This string is never closed: end it with {text[start]}.", start)
