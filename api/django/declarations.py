"""What a project declares in its `events` modules. Nothing here touches a database: `migrate` applies it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import DEFAULT_DB_ALIAS
from django.db.models import Model

from rowcast.core import exact_json
from rowcast.core.events.topics import check_pattern, check_type
from rowcast.core.filters import FilterSource, compile_filter

Names = tuple[str, ...]


@dataclass(frozen=True)
class TrackedModel:
    """The arguments of `track`, which name fields and not columns."""

    model: type[Model] | str
    resource: str | None
    lists: dict[str, Names]
    store: str | None
    number: str | None
    name: str | None
    strict: bool
    using: Names | None


tracked_models: list[TrackedModel] = []
# The arguments of the SQL functions, by database, kind ("alias" or "exposure") and event type.
rules: dict[tuple[str, str, str], dict[str, Any]] = {}


def track(
    model: type[Model] | str,
    *,
    resource: str | None = None,
    key: Sequence[str] | None = None,
    include: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    redact: Sequence[str] | None = None,
    show: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    store: str | None = None,
    number: str | None = None,
    name: str | None = None,
    strict: bool = False,
    using: str | Sequence[str] | None = None,
) -> None:
    """Records every write to the model's table, from the next `migrate` on. A system check names mistakes.

    `model` is a class or "app_label.Model". `store` is a field, or a path to one such as "order__shop".
    """
    given = {"key": key, "include": include, "exclude": exclude, "redact": redact, "show": show}
    lists = {
        option: _names(each) for option, each in (given | {"ignore": ignore}).items() if each is not None
    }
    databases = None if using is None else _names(using)
    declared = TrackedModel(model, resource, lists, store, number, name, strict, databases)
    if declared not in tracked_models:
        tracked_models.append(declared)


def alias(
    type: str, topic: str, filter: FilterSource | None = None, *, using: str = DEFAULT_DB_ALIAS
) -> None:
    """Records one more event, named `type`, for each that matches the topic and filter."""
    rules[using, "alias", type] = _rule(type, topic, filter)


def expose(
    type: str,
    topic: str,
    fields: Sequence[str],
    *,
    filter: FilterSource | None = None,
    key: str | None = None,
    lookup: str | None = None,
    description: str | None = None,
    using: str = DEFAULT_DB_ALIAS,
) -> None:
    """Declares a public event, for customers' webhooks. `fields` are named as in events, so by column."""
    details = {"fields": list(_names(fields)), "key": key, "lookup": lookup, "description": description}
    rules[using, "exposure", type] = _rule(type, topic, filter) | details


def _rule(type: str, topic: str, filter: FilterSource | None) -> dict[str, Any]:
    check_type(type)
    check_pattern(topic, "topic")
    compile_filter(filter)
    text = filter if filter is None or isinstance(filter, str) else exact_json.encode(filter).decode()
    return {"type": type, "topic": topic, "filter": text}


def _names(given: str | Sequence[str]) -> Names:
    return (given,) if isinstance(given, str) else tuple(given)
