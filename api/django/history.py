"""A row's events as the admin's History page."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime, time
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from django.contrib.admin.utils import unquote
from django.core.checks import CheckMessage, Error
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import connections, router
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.text import capfirst
from django.utils.translation import gettext

from rowcast.api.django.configuration import is_postgres
from rowcast.api.django.queries import is_installed, query
from rowcast.core import exact_json
from rowcast.core.events.ids import AFTER_ALL_IDS, is_id

if TYPE_CHECKING:
    from django.contrib.admin import ModelAdmin

    _Admin = ModelAdmin[Any]
else:
    _Admin = object


@dataclass(frozen=True)
class _Change:
    label: str
    # None where the row had no such side, as before its creation.
    before: str | None
    after: str | None


@dataclass(frozen=True)
class _Entry:
    # None until a worker has matched the event.
    id: str | None
    occurred_at: datetime
    verb: str
    actor: str
    actor_name: str | None
    transaction_id: str
    context: list[tuple[str, str]]
    changes: list[_Change]
    truncated: bool


class HistoryAdminMixin(_Admin):
    """List it before ModelAdmin. `history_exclude` names fields that the page leaves out."""

    history_exclude: tuple[str, ...] = ()
    history_per_page = 50

    def check(self, **options: Any) -> list[CheckMessage]:
        """A misspelt name would show the field that it was meant to hide."""
        known = {name for each in self.opts.concrete_fields for name in _names_of(each)}
        unknown = [name for name in self.history_exclude if name not in known]
        message = f"history_exclude must list fields of {self.opts.label}, and has {unknown}."
        mistakes = [Error(message, obj=type(self), id="rowcast.E003")] if unknown else []
        return [*super().check(**options), *mistakes]

    def history_view(
        self, request: HttpRequest, object_id: str, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        found = self.get_object(request, unquote(object_id))
        # Nothing says whether a row that is gone was one that this user could see.
        row = found or (
            self._stand_in(unquote(object_id)) if getattr(request.user, "is_superuser", False) else None
        )
        before = request.GET.get("before", "")
        entries = self._entries(row, before if is_id(before) else None) if row else None
        if row is None or entries is None or not (found or entries):
            return super().history_view(request, object_id, extra_context)
        if not self.has_view_or_change_permission(request, found):
            raise PermissionDenied

        page = entries[: self.history_per_page]
        name = str(found) if found else f"{capfirst(self.opts.verbose_name)} {row.pk}"
        context = {
            **self.admin_site.each_context(request),
            "title": gettext("Change history: %s") % name,
            "subtitle": None,
            "module_name": capfirst(self.opts.verbose_name_plural),
            "object": found,
            "object_name": name,
            "opts": self.opts,
            "entries": page,
            "is_first_page": not before,
            # Events that have no id yet give no place to go on from, so the next page starts at the newest.
            "older": (page[-1].id or AFTER_ALL_IDS) if len(entries) > len(page) else None,
            **(extra_context or {}),
        }
        request.current_app = self.admin_site.name
        return TemplateResponse(request, self.object_history_template or "rowcast/history.html", context)

    def _stand_in(self, object_id: str) -> Model | None:
        """An unsaved row that has only the primary key, for the history of one that was deleted."""
        row: Model = self.model()
        try:
            row.pk = self.opts.pk.to_python(object_id)
        except (ValidationError, ValueError):
            return None
        return None if "\0" in object_id else row

    def _entries(self, row: Model, before: str | None) -> list[_Entry] | None:
        """Newest first, and more than a page if there are that many. None if the model isn't tracked."""
        using = row._state.db or router.db_for_read(self.model)
        if not (is_postgres(using) and is_installed(using)):
            return None
        own = self.opts.concrete_model or self.model
        events, is_tracked = [], False
        for model in (own, *own._meta.get_parent_list()):
            table = connections[using].ops.quote_name(model._meta.db_table)
            for tracking in query(using, "tracking_of", {"table": table}):
                is_tracked = True
                wanted = {"id": _resource_id(row, model, tracking["key"]), "before": before}
                found = query(using, "history", tracking | wanted | {"limit": self.history_per_page + 1})
                events += [(event, model) for event in found]
        events.sort(key=lambda pair: (pair[0]["position"] or 0, pair[0]["id"] or ""), reverse=True)
        return [self._entry(event, model) for event, model in events] if is_tracked else None

    def _entry(self, event: dict[str, Any], model: type[Model]) -> _Entry:
        verb = event["type"].rpartition(".")[2]
        data, previous = exact_json.decode(event["data"]), exact_json.decode(event["previous"])
        fields = {each.column: each for each in model._meta.local_concrete_fields}
        changes = []
        touched = event["changed"] if verb == "updated" else data
        # In the order of the model's fields, and then the columns that it no longer has.
        for column in filter(touched.__contains__, dict.fromkeys([*fields, *touched])):
            field = fields.get(column)
            if field and _names_of(field) & set(self.history_exclude):
                continue
            label = str(capfirst(field.verbose_name)) if field else column
            value = _shown(data[column]) if column in data else "…"
            earlier = _shown(previous[column]) if column in previous else "…"
            sides = {"updated": (earlier, value), "deleted": (value, None)}.get(verb, (None, value))
            changes.append(_Change(label, *sides))
        context = exact_json.decode(event["context"] or "{}")
        return _Entry(
            event["id"],
            event["occurred_at"],
            verb,
            event["actor"],
            event["actor_name"],
            event["transaction_id"],
            [(name, _shown(value)) for name, value in context.items()],
            changes,
            event["truncated"],
        )


def _resource_id(row: Model, model: type[Model], key: list[str]) -> str:
    """The key as events spell it: one column's value as text, or else a JSON array."""
    fields = {each.column: each for each in model._meta.local_concrete_fields}
    values = [
        fields[name].get_prep_value(getattr(row, fields[name].attname)) for name in key if name in fields
    ]
    if len(values) != 1:
        return f"[{', '.join(map(_as_json, values))}]"
    text = _as_json(values[0])
    return str(json.loads(text)) if text.startswith('"') else text


def _as_json(value: object) -> str:
    """As Postgres writes it."""
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, datetime) and value.tzinfo:
        value = value.astimezone(UTC)
    if isinstance(value, datetime | time):
        value = re.sub(r"(\.\d*[1-9])0+\b", r"\1", value.isoformat())
    return json.dumps(value, ensure_ascii=False, default=str)


def _names_of(field: Any) -> set[str]:
    return {field.name, field.attname}


def _shown(value: object) -> str:
    return value if isinstance(value, str) and value else exact_json.encode(value).decode()
