"""Event types, and the patterns that select them."""

import re
from collections.abc import Iterable, Sequence
from typing import NoReturn

from rowcast.core.errors import InvalidInput

MAX_TOPICS = 20
MAX_TYPE_LENGTH = 200

# These types, and every resource's snapshots, match only when named in full. Under a wildcard they could
# flood a subscriber, or make a flow trigger itself.
EXACT_ONLY_TYPES = frozenset(
    {"delivery.failed", "flow.run_started", "flow.run_paused", "flow.run_completed", "flow.run_failed"}
)

_TYPE = re.compile(r"[a-z0-9_]+\.[a-z0-9_]+")
_PATTERN = re.compile(r"\*|(\*|[a-z0-9_]+)\.(\*|[a-z0-9_]+)")


def is_exact_only(type: str) -> bool:
    return type in EXACT_ONLY_TYPES or type.endswith(".snapshot")


def topic_matches(pattern: str, type: str) -> bool:
    if pattern == type:
        return True
    if "*" not in pattern or is_exact_only(type):
        return False
    if pattern == "*":
        return True
    wanted, found = pattern.split("."), type.split(".")
    return len(wanted) == len(found) and all(w in ("*", f) for w, f in zip(wanted, found, strict=True))


def any_topic_matches(patterns: Iterable[str], type: str) -> bool:
    return any(topic_matches(pattern, type) for pattern in patterns)


def check_topics(patterns: Sequence[str], field: str = "topics") -> None:
    if isinstance(patterns, str):
        raise InvalidInput('Topics are a list of patterns, such as ["order.*"].', field=field)
    if not 1 <= len(patterns) <= MAX_TOPICS:
        raise InvalidInput(
            f'Give 1 to {MAX_TOPICS} topics, not {len(patterns)}. "order.*" selects all of one '
            'resource\'s events, and "*" those of every resource.',
            field=field,
        )
    for pattern in patterns:
        check_pattern(pattern, field)


def check_pattern(pattern: str, field: str = "topics") -> None:
    """Refuse a pattern that is malformed or could never match."""
    _check_length(pattern, "A topic pattern", field)
    if not _PATTERN.fullmatch(pattern):
        _refuse(f'The topic pattern "{_printable(pattern)}" can never match.', _pattern_hint(pattern), field)
    if pattern == "*.snapshot":
        _refuse(
            'The topic pattern "*.snapshot" can never match.',
            'Snapshots are matched only by their exact name, such as "order.snapshot".',
            field,
        )


def check_type(type: str, field: str = "type") -> None:
    """Refuse anything but one event type, `<resource>.<verb>`."""
    _check_length(type, "An event type", field)
    if _TYPE.fullmatch(type):
        return
    if "*" in type:
        hint = 'Name one type with no wildcard, such as "order.paid".'
    elif _TYPE.fullmatch(tidied := _tidy(type)):
        hint = f'Types use only a-z, 0-9 and _ around one dot: did you mean "{tidied}"?'
    else:
        hint = 'Write <resource>.<verb> in a-z, 0-9 and _, such as "order.paid".'
    _refuse(f'"{_printable(type)}" is not an event type.', hint, field)


def _pattern_hint(pattern: str) -> str:
    tidied = _tidy(pattern)
    if "," in pattern:
        return "Give each pattern as its own entry in the list."
    if _PATTERN.fullmatch(tidied):
        return f'Patterns use only a-z, 0-9, _ and * around one dot: did you mean "{tidied}"?'
    if re.fullmatch(r"[a-z0-9_]+\.?", tidied):
        resource = tidied.rstrip(".")
        return f'Types are <resource>.<verb>: use "{resource}.*" for all of that resource\'s events.'
    if pattern.count(".") > 1:
        return 'Types have two segments, <resource>.<verb>, with no schema: for example "order.created".'
    if re.search(r"[^.]\*|\*[^.]", pattern):
        return '* stands for a whole segment, never part of one: for example "*.created" or "order.*".'
    return 'Write <resource>.<verb> in a-z, 0-9 and _, with * for either, such as "order.*".'


def _tidy(text: str) -> str:
    """What was probably meant by `OrderItem.created`, `order-item:created` or a name in quotes."""
    text = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", text.strip().strip("\"'“”‘’`\ufeff\u200b")).lower()
    return re.sub(r"[\s-]+", "_", re.sub(r"\s*[.:/]\s*", ".", text))


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def _check_length(text: object, what: str, field: str) -> None:
    if not isinstance(text, str):
        raise InvalidInput(f'{what} must be text, such as "order.created".', field=field)
    if len(text) > MAX_TYPE_LENGTH:
        raise InvalidInput(f"{what} can have at most {MAX_TYPE_LENGTH} characters.", field=field)


def _refuse(problem: str, hint: str, field: str) -> NoReturn:
    raise InvalidInput(f"{problem} {hint}", field=field)
