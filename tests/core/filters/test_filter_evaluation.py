from decimal import Decimal

import msgspec
import pytest

from rowcast.core import exact_json
from rowcast.core.errors import InvalidInput
from rowcast.core.events.event import RawEvent
from rowcast.core.events.topics import check_pattern
from rowcast.core.filters import compile_filter, reference, subject_from, subject_of

ORDER = r"""{
    "id": 9007199254740993, "amount": 12345678901234567890.123456789, "total": 100.50,
    "status": "paid", "blank": "", "gift": true, "note": null, "tags": ["vip", 1, [2]],
    "lines": [{"sku": "a"}, {"sku": "b"}, {"sku": "c"}], "grid": [[1, 2], [3, 4]], "by_year": {"2030": "x"},
    "home": {"zip": 1, "flags": [true]}, "work": {"flags": [true], "zip": 1.0},
    "ship to": "Oslo", "größe": 3, "in": 1, "not": 1, "null": 1, "escapes": "\"'\\\n\t\r", "curly": "“a”",
    "__proto__": 1, "constructor": 1, "prototype": 1,
    "one": 1, "zero": 0.00, "shed": {"zip": 1, "flags": [1]}, "none": [], "bare": {}
}"""


def event_with(data, previous='{"status": "open"}'):
    return RawEvent(
        id="1",
        type="order.updated",
        resource="order",
        resource_id="42",
        occurred_at="2030-01-01T00:00:00.000Z",
        actor="user:42",
        data=msgspec.Raw(data),
        changed=["status"],
        previous=msgspec.Raw(previous),
        table="shop.orders",
        transaction_id="1",
        truncated=False,
    )


def holds(text, data=ORDER):
    result = compile_filter(text)(subject_of(event_with(data)))
    assert type(result) is bool
    return result


def check(true=(), false=()):
    assert [text for text in true if not holds(text)] == []
    assert [text for text in false if holds(text)] == []


def test_no_filter_is_no_restriction():
    check(true=[None, "", " \n\t", "\ufeff\u00a0", {}, "{}"])


def test_all_six_roots_are_readable():
    check(
        true=[
            'type == "order.updated" and actor == "user:42" and resource == "order"',
            'changed == ["status"] and data.status == "paid" and previous.status == "open"',
        ]
    )


def test_or_binds_loosest_then_and_then_not_then_comparisons():
    check(
        true=[
            "true or false and false",
            "not 1 == 2",
            "not not true",
            "not true or true",
            "(1 == 1) == true",
        ],
        false=["(true or false) and false", "not false and false", "(not 1) == 2"],
    )


def test_strings_take_either_quote_and_six_escapes():
    check(
        true=[
            "data.status == 'paid'",
            r'''data.escapes == "\"\'\\\n\t\r"''',
            r"""data.escapes == '"\'\\\n\t\r'""",
            'data.curly == "“a”"',
        ]
    )


def test_pasted_spacing_changes_nothing():
    check(true=['\ufeffdata.status\u00a0==\u202f"paid"\r\n\tand data.one>0\u200b'])


def test_numbers_compare_exactly():
    check(
        true=[
            "data.id == 9007199254740993",
            "data.id > 9007199254740992",
            "data.amount == 12345678901234567890.123456789",
            "data.amount < 12345678901234567890.12345678900000000000001",
            "data.total == 100.5 and data.one == 1.0 and data.one in [1.00] and data.zero == -0",
            "-1.5 < -1",
        ],
        false=[
            "data.id == 9007199254740992",
            "data.id in [9007199254740992]",
            "data.amount == 12345678901234567890.123456788",
        ],
    )


def test_numbers_of_any_length_compare_and_hide_no_other_field():
    long = "9" * 131072
    data = f'{{"a": {long}, "b": {long}.0, "c": {long[:-1]}8, "ok": true}}'
    assert holds(
        "data.ok and data.a == data.b and data.c < data.a and data.a > 1 and not data.a in [1]", data
    )


def test_an_index_takes_brackets_or_a_dot():
    check(
        true=[
            'data.lines[2].sku == "c" and data.lines.2.sku == "c"',
            "data.grid.1.0 == 3 and data.grid[1][0] == 3",
            'changed.0 == "status"',
            'data.by_year.2030 == "x" and data.by_year[2030] == "x"',
        ]
    )


def test_arrays_answer_to_nothing_but_indexes_and_strings_to_nothing():
    paths = [
        "lines.length",
        "lines.sku",
        'lines["0"]',
        "lines[3]",
        "lines." + "9" * 30,
        "lines.²",
        "status[0]",
    ]
    check(true=[f"data.{path} == null" for path in paths])


def test_any_name_can_be_reached():
    check(true=['data["ship to"] == "Oslo"', "data.größe == 3", "data.in and data.not and data.null"])


@pytest.mark.parametrize("name", ["__proto__", "constructor", "prototype"])
def test_prototype_names_are_missing_after_a_dot(name):
    check(true=[f"data.{name} == null", f'data["{name}"] == 1'])


def test_a_missing_path_equals_null():
    check(
        true=[
            "data.x == null",
            "data.x.y[3].z == data.note",
            "type.x == null",
            "data.x != 0",
            "data.x in [null]",
        ],
        false=["data.x != null", "data.x == false", 'data.x == ""', "data.x < 1", "data.x >= data.x"],
    )


def test_equality_is_deep_and_converts_nothing():
    check(
        true=[
            "data.home == data.work",
            'data.tags == ["vip", 1.0, [2]]',
            "[data.one, 2] == [1, 2]",
            "true != 1",
        ],
        false=[
            "data.home == data.shed",
            "data.gift == 1",
            "data.one == true",
            "data.gift == data.one",
            "data.zero == false",
            'data.one == "1"',
            "data.none == data.bare",
            "[1, 2] == [2, 1]",
            "[1] == [1, 1]",
        ],
    )


def test_order_holds_only_between_two_numbers_or_two_strings():
    check(true=["1 < 2", "2 <= 2", "3 > 2.5", "2 >= 2", '"B" < "a"', '"10" < "9"'], false=["2 < 2", "2 > 2"])
    pairs = [("1", '"2"'), ('"1"', "2"), ("true", "0"), ("0", "true"), ("null", "null"), ("[1]", "[2]")]
    check(false=[f"{left} {op} {right}" for left, right in pairs for op in ("<", "<=", ">", ">=")])


def test_in_needs_an_array():
    check(
        true=['data.status in ["open", "paid"]', "[2] in data.tags", "1 in [0, data.one]"],
        false=['"a" in "abc"', '"zip" in data.home', "data.gift in [1]", "data.tags in [1]", "1 in []"],
    )


def test_contains_searches_an_array_or_a_string():
    check(
        true=['data.tags contains "vip"', "data.tags contains [2]", 'data.status contains "ai"'],
        false=[
            'data.tags contains "vi"',
            "data.tags contains true",
            '"1" contains 1',
            'data.home contains "zip"',
        ],
    )


def test_starts_with_and_ends_with_need_two_strings():
    check(
        true=['actor startsWith "user:"', 'actor endsWith "42"'],
        false=[
            'actor startsWith "User"',
            "actor endsWith 42",
            'data.one startsWith "1"',
            'changed endsWith "status"',
        ],
    )


def test_only_false_null_missing_zero_and_the_empty_string_are_false():
    falsy = ["false", "null", "data.x", "0", "data.zero", '""']
    truthy = ["true", "-1", "0.1", '"0"', "[]", "data.none", "data.bare"]
    for shape in ("{}", "not not {}", "{} and true", "false or {}"):
        check(true=map(shape.format, truthy), false=map(shape.format, falsy))


def test_and_and_or_give_booleans():
    check(true=['(1 and "a") == true', '(0 or "a") == true', '(0 or "") == false'])


def test_documents_are_decoded_once_and_only_when_read(monkeypatch):
    decoded = []
    decode = exact_json.decode
    monkeypatch.setattr(exact_json, "decode", lambda raw: decoded.append(bytes(raw)) or decode(raw))
    subject = subject_of(event_with('{"a": 1}'))
    assert compile_filter('changed contains "status" or data.a')(subject)
    assert not compile_filter("false and previous.status")(subject)
    assert decoded == []
    assert compile_filter("data.a == 1")(subject)
    assert compile_filter("data.a < 2")(subject)
    assert decoded == [b'{"a": 1}']


@pytest.mark.parametrize(
    "data",
    [
        "null",
        "7",
        "[1]",
        "{",
        b'{"a": "\xff"}',
        r'{"a": "\ud800"}',
        '{"a": 1e99999999999999999999}',
        "[" * 50_000,
    ],
    ids=range(8),
)
def test_data_that_is_unreadable_or_no_object_has_no_fields(data):
    assert holds('data.a == null and previous.status == "open"', data)


def test_deep_values_compare():
    deep = "[" * 600 + "]" * 600
    assert holds("data.a and data.a == data.b", f'{{"a": {deep}, "b": {deep}}}')


def test_a_partial_event_has_its_other_roots_missing_and_its_floats_as_written():
    subject = subject_from({"data": {"a": 0.1, "b": [1e22], "c": Decimal("0.3"), "d": (1, 2)}, "id": "x"})
    assert compile_filter("data.a == 0.1 and data.b == [10000000000000000000000] and data.c == 0.3")(subject)
    assert compile_filter("data.d == [1, 2] and type == null and not changed contains 1")(subject)


@pytest.mark.parametrize("value", [object(), "\ud800", Decimal("NaN")], ids=range(3))
def test_a_partial_event_that_is_not_json_is_refused(value):
    with pytest.raises(InvalidInput) as caught:
        subject_from({"data": {"a": value}})
    assert caught.value.field == "event"


def test_a_filter_is_compiled_once():
    assert compile_filter("data.a == 1") is compile_filter("data.a == 1")
    assert compile_filter({"a": 1}) is compile_filter({"a": 1})
    assert compile_filter({"a": 1}) is not compile_filter({"a": True})


def test_every_example_in_the_reference_is_accepted():
    for example in reference.EXAMPLES:
        holds(example.filter)
    for example in reference.PATTERN_EXAMPLES:
        check_pattern(example.pattern)
