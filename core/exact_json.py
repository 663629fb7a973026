"""JSON in which no digit is lost: fractions are Decimals, both ways.

A Postgres numeric can have 131,072 digits before its point, while Python converts at most 4,300 between
int and text. An integer past that limit is a Decimal too, which compares and encodes like the int.
"""

import json
from decimal import Decimal, InvalidOperation
from typing import Any

import msgspec

_decode = msgspec.json.Decoder(float_hook=Decimal).decode
_check_syntax = msgspec.json.Decoder(msgspec.Raw).decode

# A number with more leading zeros than this keeps its exponent. Writing 1e-999999999 out would fill the
# memory.
_MAX_LEADING_ZEROS = 100


def _spell(number: Decimal) -> msgspec.Raw:
    """Writes a number as Postgres does, as in 0.00000001, where Decimal's own text would be 1E-8."""
    if not number.is_finite():
        raise ValueError("JSON has no NaN or Infinity")
    return msgspec.Raw(format(number, "f") if -_MAX_LEADING_ZEROS <= number.adjusted() < 0 else str(number))


_encode = msgspec.json.Encoder(decimal_format=_spell).encode
_encode_sorted = msgspec.json.Encoder(decimal_format=_spell, order="sorted").encode


def decode(document: bytes | bytearray | memoryview | msgspec.Raw | str) -> Any:
    """Raises what `msgspec.json.decode` does: DecodeError, UnicodeError or RecursionError."""
    try:
        try:
            return _decode(document)
        except msgspec.ValidationError:
            # An integer was too long. Only `json` has a hook for integers, but it accepts NaN, so msgspec
            # checks the syntax first.
            return json.loads(bytes(_check_syntax(document)), parse_int=_integer, parse_float=Decimal)
    except InvalidOperation:
        raise msgspec.DecodeError("A number's exponent is out of range") from None


def encode(value: Any, *, sort: bool = False) -> bytes:
    """With `sort`, each object's members are in order of name, so that equal values give equal text."""
    encoder = _encode_sorted if sort else _encode
    try:
        return encoder(value)
    except ValueError:
        # An int may be too long to print. Any other cause is raised again.
        return encoder(
            _integers_as_decimals(msgspec.to_builtins(value, builtin_types=[Decimal], enc_hook=decode))
        )


def _integer(digits: str) -> int | Decimal:
    try:
        return int(digits)
    except ValueError:
        return Decimal(digits)


def _integers_as_decimals(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _integers_as_decimals(member) for name, member in value.items()}
    if isinstance(value, list | tuple):
        return [_integers_as_decimals(member) for member in value]
    return Decimal(value) if type(value) is int else value
