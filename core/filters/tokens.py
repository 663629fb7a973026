"""Splits an expression into tokens."""

import re
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from rowcast.core.filters import hints
from rowcast.core.filters.syntax import MAX_CHARACTERS, MAX_TOKENS, filter_error

# Byte-order marks and zero-width spaces come along unseen with pasted text.
_SPACE = re.compile(r"[\s\ufeff\u200b-\u200f\u2060]*")
_WORD = re.compile(r"\w+")
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_SYMBOL = re.compile(r"[=!<>]=|[<>()\[\],.]")
_ESCAPES = {'"': '"', "'": "'", "\\": "\\", "n": "\n", "t": "\t", "r": "\r"}

# Postgres can store neither NUL nor half of a surrogate pair.
UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


class Token(NamedTuple):
    # A segment is the word after a dot, where keywords and digits are only names.
    kind: Literal["word", "segment", "number", "string", "symbol", "end"]
    text: str
    position: int
    value: Any = None


def leading_space(text: str, position: int = 0) -> int:
    """Where the space that starts at `position` ends."""
    space = _SPACE.match(text, position)
    return space.end() if space else position


def tokenize(text: str) -> list[Token]:
    """The tokens of `text`, closed by one of kind "end"."""
    if len(text) > MAX_CHARACTERS:
        raise filter_error(
            f"A filter can have at most {MAX_CHARACTERS} characters; this one has {len(text)}.",
            MAX_CHARACTERS,
        )
    if found := UNSTORABLE.search(text):
        raise filter_error(f"A filter can't hold the character {hints.name_of(found[0])}.", found.start())
    tokens: list[Token] = []
    position = leading_space(text)
    while position < len(text):
        if len(tokens) == MAX_TOKENS:
            raise filter_error(f"A filter can have at most {MAX_TOKENS} tokens.", position)
        token = _token_at(text, position, after_dot=bool(tokens) and tokens[-1].text == ".")
        tokens.append(token)
        position = leading_space(text, position + len(token.text))
    return [*tokens, Token("end", "", len(text))]


def _token_at(text: str, position: int, *, after_dot: bool) -> Token:
    word = _WORD.match(text, position)
    if word and after_dot:
        return Token("segment", word[0], position)
    if number := _NUMBER.match(text, position):
        if _WORD.match(text, number.end()) or text.startswith((".", "-", ":"), number.end()):
            raise filter_error(hints.NUMBER, position)
        return Token("number", number[0], position, Decimal(number[0]) if number[1] else int(number[0]))
    if word:
        return Token("word", word[0], position)
    if text[position] in "\"'":
        return _string_at(text, position)
    if hint := hints.for_foreign_symbol(text, position):
        raise filter_error(hint, position)
    if symbol := _SYMBOL.match(text, position):
        return Token("symbol", symbol[0], position)
    raise filter_error(f"Unexpected character {hints.name_of(text[position])}. {hints.ODD_NAME}", position)


def _string_at(text: str, start: int) -> Token:
    quote, position = text[start], start + 1
    characters: list[str] = []
    while position < len(text):
        character = text[position]
        if character == quote:
            return Token("string", text[start : position + 1], start, "".join(characters))
        if character == "\\" and position + 1 < len(text):
            if text[position + 1] not in _ESCAPES:
                raise filter_error(hints.ESCAPE, position)
            position += 1
            character = _ESCAPES[text[position]]
        characters.append(character)
        position += 1
    if curly := hints.CURLY_QUOTE.search(text, start):
        raise filter_error(f"This string is never closed. {hints.STRAIGHT_QUOTES}", curly.start())
    raise filter_error(f"This string is never closed: end it with {quote}.", start)
