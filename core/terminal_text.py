"""Text from rows and requests, made safe to show in a terminal."""

import re

# Control characters, line separators, direction overrides, and surrogates, which can't be encoded.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line in which anything that a terminal would act on is spelled out, as `\\x1b` or `\\n`."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def printable_json(document: str) -> str:
    """The same for compact JSON, which keeps its meaning."""
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", document)
