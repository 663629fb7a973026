"""Turns a subscription's fields, as they are given, into its columns and the parameters that save them."""

from decimal import Decimal
from typing import Any

from msgspec import UNSET, structs, to_builtins
from psycopg.types.json import Jsonb

from rowcast.api.operations.base.context import Context
from rowcast.api.operations.base.inputs import Input
from rowcast.api.operations.subscriptions.shapes import NewSubscription, NewTarget, SubscriptionChanges
from rowcast.api.operations.subscriptions.stored_secrets import Columns, encrypted

# Values are often pasted with a space or a line break around them.
_STRIPPED_COLUMNS = ("name", "url", "bearer", "connection", "topic")
_JSON_COLUMNS = ("requests", "batch", "oauth2", "client_certificate")


def columns_of(given: NewSubscription | SubscriptionChanges) -> Columns:
    columns = _given_fields(given)
    if target := columns.pop("target", None):
        columns |= {
            "target_kind" if name == "kind" else name: value for name, value in _given_fields(target).items()
        }
    return {name: as_saved(name, value) for name, value in columns.items()}


def default_columns() -> Columns:
    return columns_of(NewSubscription(topics=[], target=NewTarget()))


def as_saved(column: str, value: Any) -> Any:
    """A given value, as the database will give it back."""
    if column in _STRIPPED_COLUMNS:
        return _stripped(value)
    if column not in _JSON_COLUMNS:
        return value
    plain = to_builtins(value, builtin_types=(Decimal,))
    if isinstance(plain, dict):
        return {name: _stripped(member) for name, member in plain.items()}
    return plain or None


def as_parameters(context: Context, columns: Columns) -> Columns:
    columns = encrypted(context, columns)
    documents = {name: Jsonb(columns[name]) if columns[name] else None for name in ("filter", *_JSON_COLUMNS)}
    return columns | documents | {"headers": Jsonb(columns["headers"])}


def _given_fields(given: Input) -> Columns:
    return {name: value for name, value in structs.asdict(given).items() if value is not UNSET}


def _stripped(value: object) -> object:
    return value.strip() if isinstance(value, str) else value
