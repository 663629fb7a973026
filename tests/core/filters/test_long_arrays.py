"""`in` and `contains` on arrays that are long enough to be searched through a set."""

import msgspec

from rowcast.core import exact_json
from rowcast.core.filters import Subject, compile_filter, members, subject_from
from rowcast.core.filters.syntax import MAX_CHARACTERS
from rowcast.core.filters.values import equal

VALUES = exact_json.decode("""[
    null, true, false, 0, -0.0, 0e50, 1, 1.00, "1", "", -1, 2.5, 2.50, "2.5", 1e2, 100,
    999999999999999999, 999999999999999999.0, 1000000000000000000, 1e18, -1000000000000000000, -1e18,
    1.000000000000000000000000000000001, 1e999999999, 10e999999998, 1e-999999999,
    [], {}, [[]], [1], [1.0], [true], ["1"], [null], [1, 2], [2, 1], [[1], 2], [[1, 2]], [1, [2]],
    {"a": 1, "b": 2}, {"b": 2.0, "a": 1}, {"a": 2, "b": 1}, {"a": {"b": 1}}, {"a": null}, ["a", 1]
]""")
PADDING = ["padding"] * members.LONGEST_WALKED


def subject_with(data):
    return Subject("a.b", "", "", [], data, None)


def test_a_long_array_has_exactly_the_members_that_equality_finds():
    searches = [compile_filter("data.x in data.a"), compile_filter("data.a contains data.x")]
    for member in VALUES:
        for wanted in VALUES:
            subject = subject_with({"a": [member, *PADDING], "x": wanted})
            assert [search(subject) for search in searches] == [equal(wanted, member)] * 2, (wanted, member)


def test_an_array_is_walked_once_however_many_filters_search_it(monkeypatch):
    keyed, key_of = [], members._scalar_key
    monkeypatch.setattr(members, "_scalar_key", lambda value: keyed.append(value) or key_of(value))
    subject = subject_from({"data": {"a": list(range(100, 10_100))}})
    clauses = MAX_CHARACTERS // len("10 in data.a or ")
    for number in range(20):
        assert not compile_filter(" or ".join([f"{number} in data.a"] * clauses))(subject)
    assert compile_filter({"a": {"contains": 10_099}})(subject)
    assert len(keyed) == 10_000 + 20 * clauses + 1


def test_arrays_that_a_filter_builds_are_told_apart():
    subject = subject_from({"data": {"a": 1, "b": 2}})
    zeros = "0, " * members.LONGEST_WALKED
    assert compile_filter(f"1 in [{zeros} data.a] and not 1 in [{zeros} data.b]")(subject)


def test_numbers_whose_hashes_collide_get_keys_that_do_not():
    colliding = [count * (2**61 - 1) for count in range(1, 101)]
    assert len({hash(members._scalar_key(number)) for number in colliding}) == 100


def test_deeply_nested_members_are_found():
    nested = msgspec.json.decode("[" * 500 + "]" * 500)
    assert compile_filter("data.x in data.a")(subject_with({"a": [nested, *PADDING], "x": nested}))
