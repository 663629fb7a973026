"""Filters: a refusal with a position, or a predicate that agrees with a plain walk of the filter's tree."""

import json

from rowcast.core.errors import InvalidInput
from rowcast.core.filters import compile_filter, reference, subject_from
from rowcast.core.filters.objects import OPERATORS
from rowcast.core.filters.syntax import COMPARISONS, ROOTS
from tests.core.filters.interpreter import interpret

EXAMPLES = [
    *(
        each.filter if isinstance(each.filter, str) else json.dumps(each.filter)
        for each in reference.EXAMPLES
    ),
    "1 in data.a or data.a contains true or [1, 2.0] in data.a",
    "not (data.a.1 >= -0.5 and [data.total, null] != [101, 'x\\n'])",
    "[1, 2.0] in data.a and data.lines[0] in data.a or data.a contains 1000000000000000000.0",
    "data.total in data.a and data.status in changed",
    '{"a": {"contains": 1.0, "exists": true}, "lines[0].sku": {"nin": [null, {}], "gt": "A"}}',
]
FRAGMENTS = [
    *ROOTS,
    *(f" {word} " for word in (*COMPARISONS, "and", "or", "not", "true", "false", "null")),
    *(f'"{name}"' for name in OPERATORS),
    *"()[]{}.,:\"'\\-=!&| 019",
    *(".a", ".0", "[1]", "1.50", "1e999", "e-9999999", "\\u0000", "\\ud800", "NaN", ".__proto__", '{"a":'),
]
ROW = {
    "a": [0, 1, 2.5, "1", None, False, [1, 2], {"b": 1}, 10**18, *range(100, 140)],
    "status": "paid",
    "total": 101,
    "tags": ["vip"],
    "lines": [{"sku": "A-1"}],
}
SUBJECTS = [
    subject_from({}),
    subject_from({"type": "order.updated", "changed": ["status"], "data": ROW, "previous": {"stock": 7}}),
]


def check(text: str) -> bool:
    try:
        predicate = compile_filter(text)
    except InvalidInput as error:
        assert 0 <= error.position <= len(text)
        assert error.message.encode()
        return False
    for subject in SUBJECTS:
        assert predicate(subject) is interpret(text, subject)
    return True
