"""Topic patterns and event types: a clear refusal, or matching that agrees with shell wildcards."""

from contextlib import suppress
from fnmatch import fnmatchcase

from rowcast.core.errors import InvalidInput
from rowcast.core.events.topics import check_pattern, check_type, is_exact_only, topic_matches

TYPES = ["order.created", "order.snapshot", "line_2.deleted", "delivery.failed", "flow.run_failed", "a.b"]
EXAMPLES = [*TYPES, "*", "*.*", "order.*", "*.deleted", "*.snapshot", "OrderItem:created", '"a-b / c"']
FRAGMENTS = [*"*._,:/- '\"aZ9", "snapshot", "order", ".*", "*."]


def check(text: str) -> bool:
    types = TYPES
    with suppress(InvalidInput):
        check_type(text)
        types = [*TYPES, text]
        assert topic_matches(text, text)
    try:
        check_pattern(text)
    except InvalidInput as error:
        assert error.message.isprintable()
        assert text not in types, "every type is also a pattern"
        return False
    for type in types:
        expected = text == type if is_exact_only(type) else fnmatchcase(type, text)
        assert topic_matches(text, type) is expected
    return True
