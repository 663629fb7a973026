"""What to say to someone who wrote SQL, JavaScript or Python, or pasted from a word processor."""

import re
import unicodedata
from difflib import get_close_matches

from rowcast.core.filters.syntax import COMPARISONS, ROOTS

CURLY_QUOTE = re.compile("[“”„‟‘’‚‛«»‹›″′＂＇´]")

STRAIGHT_QUOTES = "Use straight quotes (\" or '), not the curly ones that editors put in."
NUMBER = 'Write numbers in plain digits, like 1000, -3 or 0.5. Dates and text go in quotes: "2030-01-31".'
ESCAPE = r"""Unknown escape. A string takes \" \' \\ \n \t and \r; write a backslash as \\."""
ODD_NAME = 'Text goes in quotes, and a field with an unusual name in brackets: data["ship to"].'
NO_CALLS = 'There are no functions or methods. Operators stand between values: data.tags contains "vip".'
NOT_GOES_FIRST = 'Put "not" before the whole comparison: not data.status in ["paid", "sent"].'

_NULL_TEST = "Test for null with == null or != null."
_TEXT_SEARCH = "Search text with contains, startsWith or endsWith."
_NO_ARITHMETIC = "There is no arithmetic and no wildcard."

_SYMBOL_REPLACEMENTS = {
    "===": "==",
    "!==": "!=",
    "<>": "!=",
    "=>": ">=",
    "=<": "<=",
    "=": "==",
    "&&": "and",
    "&": "and",
    "||": "or",
    "|": "or",
    "!": "not",
    "≠": "!=",
    "≥": ">=",
    "≤": "<=",
    "−": "-",
    "–": "-",
    "—": "-",
    "&gt;": ">",
    "&lt;": "<",
    "&quot;": '"',
    "&amp;&amp;": "and",
}
_SYMBOL_ADVICE = {
    "->": "Reach into JSON with dots: data.address.city.",
    "?.": "Use a plain dot: a missing path is null, never an error.",
    "`": "Leave out the backticks. Strings take \" or '.",
    ";": "A filter is one expression, with no semicolon. Join conditions with and.",
    "\\": "Outside a string, quotes need no backslash.",
    "{": "An object filter must be the whole filter. In an expression, compare one field at a time.",
    "-": 'There is no arithmetic. A name with a hyphen goes in brackets: data["ship-to"].',
    **dict.fromkeys(("~", "=~", "!~"), _TEXT_SEARCH),
    **dict.fromkeys("+*/%", _NO_ARITHMETIC),
}
_FOREIGN_SYMBOL = re.compile(
    "(?![=!]=(?!=))(?:{})".format(
        "|".join(map(re.escape, sorted([*_SYMBOL_REPLACEMENTS, *_SYMBOL_ADVICE], key=len, reverse=True)))
    )
)

_KEYWORDS = ("and", "or", "not", "true", "false", "null", *filter(str.isalpha, COMPARISONS), *ROOTS)
_BY_LOOSE_SPELLING = {keyword.lower(): keyword for keyword in _KEYWORDS}
_WORD_REPLACEMENTS = {
    **dict.fromkeys(("none", "nil", "undefined"), "null"),
    **dict.fromkeys(("new", "after", "payload", "record", "row"), "data"),
    **dict.fromkeys(("old", "before"), "previous"),
    **dict.fromkeys(("includes", "has"), "contains"),
    "eq": "==",
    "equals": "==",
    "ne": "!=",
    "gt": ">",
    "gte": ">=",
    "lt": "<",
    "lte": "<=",
}
_WORD_ADVICE = {
    "is": _NULL_TEST,
    "exists": _NULL_TEST,
    "between": "Write two comparisons: data.total >= 10 and data.total <= 20.",
    "where": 'Leave out "where".',
    "event": 'Leave out "event": a path starts at one of its fields.',
    **dict.fromkeys(("like", "ilike", "matches"), _TEXT_SEARCH),
}


def name_of(character: str) -> str:
    if character.isascii() and character.isprintable():
        return f'"{character}"'
    return f"U+{ord(character):04X} {unicodedata.name(character, '')}".rstrip()


def for_foreign_symbol(text: str, position: int) -> str | None:
    """The error for another language's symbol at `position`, if there is one."""
    if CURLY_QUOTE.match(text, position):
        return STRAIGHT_QUOTES
    if not (found := _FOREIGN_SYMBOL.match(text, position)):
        return None
    symbol = found[0]
    if symbol in _SYMBOL_REPLACEMENTS:
        return f"Use '{_SYMBOL_REPLACEMENTS[symbol]}' instead of '{symbol}'."
    return f"Unexpected '{symbol}'. {_SYMBOL_ADVICE[symbol]}"


def for_word(word: str) -> str | None:
    """Advice for a keyword in the wrong case, or one from another language."""
    loose = word.lower().replace("_", "")
    if _BY_LOOSE_SPELLING.get(loose, word) != word:
        return f'Keywords are case-sensitive: write "{_BY_LOOSE_SPELLING[loose]}".'
    if loose in _WORD_REPLACEMENTS:
        return f'Use "{_WORD_REPLACEMENTS[loose]}" instead of "{word}".'
    return _WORD_ADVICE.get(loose)


def for_unknown_root(word: str) -> str:
    advice = for_word(word)
    if not advice and (close := get_close_matches(word, ROOTS, n=1, cutoff=0.75)):
        advice = f'Did you mean "{close[0]}"?'
    advice = advice or f'For a column write data.{word}; for text, put it in quotes: "{word}".'
    return f'Unknown root "{word}". A path starts with one of: {", ".join(ROOTS)}. {advice}'
