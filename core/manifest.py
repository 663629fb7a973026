"""Reads the TOML file that `rowcast apply` takes, and fills in values from the environment."""

import re
import tomllib
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from typing import Any

from rowcast.core.errors import InvalidInput

MAX_BYTES = 1_000_000
_VARIABLE = re.compile(r"\$\$\{|\$\{(?P<name>[A-Za-z_]\w*)(?::-(?P<default>[^}]*))?\}|\$\{")


@dataclass(frozen=True)
class Entry:
    # Names the entry in error messages.
    label: str
    # The keys are in camelCase, whichever way the file spells them.
    fields: dict[str, Any]
    # The fields that hold a variable, and so may hold a secret.
    from_environment: frozenset[str]


def read_manifest(
    content: bytes, sections: Collection[str], environment: Mapping[str, str]
) -> dict[str, list[Entry]]:
    """The entries of each section, which is empty if the file leaves it out."""
    document = _parse(content)
    for section, entries in document.items():
        if section not in sections:
            known = ", ".join(f"[[{name}]]" for name in sections)
            raise InvalidInput(f"{section!r} is not a section. The sections are {known}.", field=section)
        if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            raise InvalidInput(
                f"Start each entry of {section} with [[{section}]], in double brackets.", field=section
            )
    return {
        section: [
            _entry(f"[[{section}]] entry {number}", fields, environment)
            for number, fields in enumerate(document.get(section, []), 1)
        ]
        for section in sections
    }


def camel_case(name: str) -> str:
    return re.sub(r"_([a-z])", lambda letter: letter[1].upper(), name)


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])[A-Z]", lambda letter: f"_{letter[0].lower()}", name)


def _parse(content: bytes) -> dict[str, Any]:
    if len(content) > MAX_BYTES:
        raise InvalidInput(f"The file is larger than {MAX_BYTES:,} bytes.")
    try:
        text = content.decode("utf-8-sig")
        return tomllib.loads(text, parse_float=Decimal)
    except UnicodeDecodeError:
        raise InvalidInput("The file is not UTF-8, which TOML requires. Save it as UTF-8.") from None
    except (ValueError, ArithmeticError) as error:
        raise InvalidInput(f"The file is not valid TOML: {error}.{_lookalike(text, str(error))}") from None
    except RecursionError:
        raise InvalidInput("The file is nested too deeply.") from None


def _lookalike(text: str, message: str) -> str:
    """Names a no-break space or a curly quote at the error, which looks right in an editor."""
    if place := re.search(r"line (\d+), column (\d+)\)$", message):
        character = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not character.isascii():
            return f" That character is a {unicodedata.name(character, 'non-ASCII one').lower()}."
    return ""


def _entry(label: str, given: dict[str, Any], environment: Mapping[str, str]) -> Entry:
    if isinstance(name := given.get("name", given.get("type", given.get("id"))), str):
        label += f" ({name[:80]})"
    fields, from_environment = {}, set()
    for spelling, value in given.items():
        field = camel_case(spelling)
        try:
            if field in fields:
                raise InvalidInput("It is given twice, in two spellings.")
            fields[field] = _fill(value, environment)
        except InvalidInput as error:
            raise InvalidInput(f"{label}, {spelling}: {error.message}", field=spelling) from None
        except RecursionError:
            raise InvalidInput(f"{label}, {spelling}: It is nested too deeply.", field=spelling) from None
        if fields[field] != value:
            from_environment.add(field)
    return Entry(label, fields, frozenset(from_environment))


def _fill(value: Any, environment: Mapping[str, str]) -> Any:
    """Fills in variables. This runs after parsing, so that a variable's value can't be read as TOML."""
    match value:
        case str():
            return _VARIABLE.sub(lambda variable: _value_of(variable, environment), value)
        case list():
            return [_fill(member, environment) for member in value]
        case dict():
            return {name: _fill(member, environment) for name, member in value.items()}
        case date() | time():
            raise InvalidInput("Put a date or time in quotes, spelled as events spell it.")
    return value


def _value_of(variable: re.Match[str], environment: Mapping[str, str]) -> str:
    if variable[0] == "$${":
        return "${"
    if not variable["name"]:
        raise InvalidInput("Write a variable as ${NAME} or ${NAME:-default}, and a plain ${ as $${.")
    value: str | None = environment.get(variable["name"], "").strip() or variable["default"]
    if value is None:
        raise InvalidInput(f"The variable {variable['name']} is empty or not set.")
    return value
