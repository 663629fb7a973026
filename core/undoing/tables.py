"""A tracked table, and the versions of its rows that events describe."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from rowcast.core import exact_json


@dataclass(frozen=True)
class Unknown:
    """Stands for a value that an event doesn't hold."""

    reason: Literal["hidden", "cut"]


# A row's values by column, as JSON or Unknown.
Version = Mapping[str, Any]


@dataclass(frozen=True)
class Column:
    name: str
    # As the SQL function json_form gives it.
    form: str
    reader_start: str
    reader_end: str
    is_nullable: bool
    has_default: bool
    is_generated: bool
    # Whether DDL has touched it since the transaction. Its recorded values may then mean something else.
    is_altered_since: bool
    # Its type's equality operator, as SQL.
    equals: str


@dataclass(frozen=True, eq=False)
class Table:
    # With its schema, quoted for SQL.
    name: str
    tracking_id: int
    resource: str
    columns: Mapping[str, Column]
    key: list[str]
    # The columns that events hold. The redacted and ignored ones are among them.
    fields: list[str]
    redacted: list[str]
    ignored: list[str]
    is_partitioned: bool
    is_enabled: bool
    has_store_column: bool
    # Whether an index makes the key unique, and those of its constraints that could be deferred.
    is_key_unique: bool
    deferrable_keys: list[str]
    # How many foreign keys `store_via` follows from it.
    store_depth: int
    # The SQL type rowcast.layout, as text.
    layout: str

    @cached_property
    def unrecorded(self) -> list[str]:
        return [c.name for c in self.columns.values() if c.name not in self.fields and not c.is_generated]

    @property
    def omits_columns(self) -> bool:
        return any(name not in self.fields for name in self.columns)

    @property
    def has_hidden_columns(self) -> bool:
        return bool(self.unrecorded or self.redacted)

    def key_of(self, version: Version) -> Hashable:
        return tuple(comparable(version[name]) for name in self.key)

    def has_key(self, version: Version) -> bool:
        return bool(self.key) and all(
            is_known(version, name) and version[name] is not None for name in self.key
        )

    def label(self, version: Version) -> str:
        """Such as `shop.orders (id = 42)`."""
        parts = (f"{name} = {exact_json.encode(version[name]).decode()}" for name in self.key)
        return f"{self.name} ({', '.join(parts)})"

    def compared(self, version: Version) -> list[str]:
        """The columns that the version vouches for. An ignored one can change without an event."""
        return [
            name
            for name in self.fields
            if is_known(version, name) and (name not in self.ignored or name in self.key)
        ]

    def differences(self, expected: Version, found: Version) -> list[str]:
        return [name for name in self.compared(expected) if not is_same(expected, found, name)]

    def agree(self, one: Version, other: Version) -> bool:
        """Whether two versions could be the same one."""
        return all(is_same(one, other, name) for name in self.compared(one) if is_known(other, name))

    def altered(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name in self.columns and self.columns[name].is_altered_since]

    def writable(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(
            sorted(name for name in names if name in self.fields and not self.columns[name].is_generated)
        )


def is_known(version: Version, name: str) -> bool:
    return name in version and not isinstance(version[name], Unknown)


def is_same(one: Version, other: Version, name: str) -> bool:
    return is_known(one, name) and is_known(other, name) and comparable(one[name]) == comparable(other[name])


def comparable(value: Any) -> Hashable:
    """A JSON value in a form that is equal where jsonb's is. Python alone would take true for 1."""
    if isinstance(value, dict):
        return frozenset((name, comparable(member)) for name, member in value.items())
    if isinstance(value, list):
        return ("array", *map(comparable, value))
    return ("boolean", value) if isinstance(value, bool) else value
