from decimal import Decimal

import msgspec
import pytest

from rowcast.core import exact_json

NUMBERS = [
    "9007199254740993",
    "12345678901234567890.123456789",
    "1.10",
    "0.00000001",
    "0.00000000",
    "-" + "9" * 4300,
    "9" * 4301,
    "9" * 131072,
    "-" + "9" * 131072 + "." + "1" * 16383,
]


@pytest.mark.parametrize("number", NUMBERS, ids=lambda number: f"{number[:12]}:{len(number)}")
def test_a_number_comes_back_with_the_digits_that_postgres_printed(cluster, number):
    (printed,) = cluster.execute("select json_build_array(%s::numeric)::text", [number]).fetchone()
    for document in (printed, printed.encode(), msgspec.Raw(printed)):
        assert exact_json.encode(exact_json.decode(document)) == f"[{number}]".encode()


def test_the_smallest_numeric_keeps_its_value():
    tiny = "0." + "0" * 16382 + "1"
    assert exact_json.decode(exact_json.encode(exact_json.decode(tiny))) == Decimal(tiny) != 0


def test_a_long_integer_leaves_its_neighbours_their_types():
    decoded = exact_json.decode(f'[{"9" * 5000}, 1, 1.5, true, "é"]')
    assert [type(value) for value in decoded] == [Decimal, int, Decimal, bool, str]


def test_a_python_int_of_any_length_is_encoded():
    encoded = exact_json.encode({"a": [10**5000, True, Decimal("1.50"), msgspec.Raw(b"2.50")]})
    assert encoded == b'{"a":[1' + b"0" * 5000 + b",true,1.50,2.50]}"


@pytest.mark.parametrize("rest", ["NaN]", "", "1e99999999999999999999]", r'"\ud800"]'])
@pytest.mark.parametrize("digits", [1, 5000])
def test_bad_json_is_a_decode_error(digits, rest):
    with pytest.raises(msgspec.DecodeError):
        exact_json.decode(f"[{'9' * digits}, {rest}")


def test_a_decimal_that_is_not_a_number_is_not_encoded():
    with pytest.raises(ValueError, match="NaN"):
        exact_json.encode([Decimal("NaN")])
