import json
from decimal import Decimal

import pytest

from rowcast.core import exact_json
from rowcast.core.errors import InvalidInput
from rowcast.core.filters import compile_filter, subject_from

INCIDENT = subject_from(
    {
        "type": "incident.updated",
        "data": {
            "severity": "P1",
            "usagePercent": 90,
            "ratio": Decimal("0.1"),
            "open": True,
            "owner": None,
            "tags": ["db"],
            "host": {"zone": "eu"},
            "lines": [{"sku": "a"}],
            "count": 0,
            "type": "outage",
            "payload": 5,
            "data": {"x": 1},
            "ship to": 1,
            "a.b": 2,
            "constructor": 3,
        },
        "previous": {"severity": "P2"},
    }
)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ({"severity": {"in": ["P1", "P2"]}, "payload.usagePercent": {"gte": 90}}, True),
        ({"severity": "P1", "usagePercent": 91}, False),
        ({"after.severity": "P1", "before.severity": "P2"}, True),
        ({"data.severity": "P1", "previous.severity": "P2"}, True),
        ({"type": "outage", "payload": 5, "after.data.x": 1}, True),
        ({"host.zone": "eu", "lines.0.sku": "a", "lines[0].sku": "a", "ship to": 1, "data['a.b']": 2}, True),
        ({"constructor": None, '["constructor"]': 3}, True),
        ({"tags": ["db"], "host": {"eq": {"zone": "eu"}}, "owner": None, "nothing": None}, True),
        ({"ratio": 0.1}, True),
        ({"ratio": {"gte": 0.1, "lte": 0.1, "in": [0.1]}}, True),
        ({"open": 1}, False),
        ({"usagePercent": {"gt": 89, "lt": 91, "ne": 1}}, True),
        ({"usagePercent": {"gt": 89, "lt": 90}}, False),
        ({"severity": {"nin": ["P2"]}, "nothing": {"nin": ["P2"]}}, True),
        ({"severity": {"nin": ["P1"]}}, False),
        ({"tags": {"contains": "db"}, "severity": {"startsWith": "P", "endsWith": "1"}}, True),
        ({"count": {"exists": True}, "owner": {"exists": False}, "nothing": {"exists": False}}, True),
        ({"owner": {"exists": True}}, False),
    ],
    ids=str,
)
def test_all_entries_must_hold_whether_given_as_an_object_or_as_json_text(source, expected):
    assert compile_filter(source)(INCIDENT) is expected
    assert compile_filter(json.dumps(source, indent=4))(INCIDENT) is expected


def nested(levels):
    return json.loads("[" * levels + "]" * levels)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"a": {"above": 1}}, "eq, ne, gt, gte, lt, lte, in, nin, contains, startsWith, endsWith, exists"),
        ({"a": {"$gte": 1}}, 'Did you mean "gte"'),
        ({"a": {">=": 1}}, 'Did you mean "gte"'),
        ({"a": {"starts_with": "x"}}, 'Did you mean "startsWith"'),
        ({"host": {"zone": "eu"}}, '"host.zone"'),
        ({"$or": [{"a": 1}]}, "write an expression"),
        ({"a": {}}, "no operator"),
        ({"a": {"in": "P1"}}, '"in" on "a" needs an array'),
        ({"a": {"nin": None}}, "needs an array"),
        ({"a": {"gt": True}}, "needs a number or a string"),
        ({"a": {"endsWith": 1}}, "needs a string"),
        ({"a": {"exists": 1}}, "needs true or false"),
        *(({field: 1}, "is not a field") for field in ("", "a..b", "before.", "a[x]", r"a['\d']")),
        ({"a": float("inf")}, "not JSON numbers"),
        ({"a": {1, 2}}, "only JSON values"),
        ({1: 2}, "must be strings"),
        ({"a": "\x00"}, "U+0000"),
        ({"\ud800": 1}, "U+D800"),
        ({"a": "x" * 993}, "1000 characters"),
        ({"a": Decimal("1e999")}, "1000 characters"),
        ({"a": Decimal("1e999999999999")}, "1000 characters"),
        ({"a": [1] * 398}, "400 names and values"),
        ({"a": nested(32)}, "32 levels"),
    ],
)
def test_a_bad_object_filter_is_refused_with_its_cause(source, message):
    with pytest.raises(InvalidInput) as caught:
        compile_filter(source)
    assert message in caught.value.message
    assert (caught.value.field, caught.value.position) == ("filter", None)


@pytest.mark.parametrize("value", ["x" * 992, [1] * 397, nested(31)], ids=["characters", "values", "levels"])
def test_an_object_filter_may_reach_each_limit(value):
    assert compile_filter({"a": value})(subject_from({"data": {"a": value}}))


@pytest.mark.parametrize("number", ["0.1", "1e-7", "1e993", "1e-991", "9007199254740993"])
def test_an_accepted_filter_means_the_same_after_postgres_has_stored_it(cluster, number):
    source = {"a": Decimal(number)}
    (stored,) = cluster.execute("select %s::jsonb::text", [exact_json.encode(source).decode()]).fetchone()
    for spelling in (source, exact_json.decode(stored)):
        assert compile_filter(spelling)(subject_from({"data": source}))
        assert not compile_filter(spelling)(subject_from({"data": {"a": 9007199254740992}}))
