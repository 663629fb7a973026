"""Turns `track`'s models and fields into tables and columns."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

from django.apps import apps
from django.core.exceptions import FieldDoesNotExist, ImproperlyConfigured
from django.db import connections, router
from django.db.models import Field, Model

from rowcast.api.django.configuration import is_postgres
from rowcast.api.django.declarations import TrackedModel, tracked_models

# Only type checkers can subscript Field.
Column: TypeAlias = "Field[Any, Any]"
MOST_HOPS = 3


@dataclass(frozen=True)
class Options:
    """The arguments of the SQL function `track`."""

    resource: str | None = None
    key: list[str] | None = None
    include: list[str] | None = None
    exclude: list[str] = field(default_factory=list)
    redact: list[str] | None = None
    show: list[str] = field(default_factory=list)
    ignore: list[str] = field(default_factory=list)
    store_column: str | None = None
    store_via: str | None = None
    number_column: str | None = None
    name_column: str | None = None
    strict: bool = False

    @property
    def hidden(self) -> set[str]:
        return {*self.exclude, *(self.redact or ())}

    @property
    def named(self) -> set[str]:
        single = (self.store_column, self.store_via, self.number_column, self.name_column)
        lists = (self.key, self.include, self.show, self.ignore)
        return self.hidden | {*filter(None, single)} | {name for each in lists for name in each or ()}


@dataclass(frozen=True)
class Table:
    model: type[Model]
    options: Options
    # The foreign keys that lead to the store's field, and then that field.
    store_path: tuple[Column, ...]
    using: tuple[str, ...] | None

    @property
    def columns(self) -> set[str]:
        return {_column(each) for each in self.model._meta.local_concrete_fields}


def tables_on(using: str) -> list[Table]:
    """The tracked tables that belong in this database, each after the one that gives it its store."""
    if not is_postgres(using):
        return []
    return [
        table
        for table in sorted(declared_tables(), key=lambda table: len(table.store_path))
        if (router.allow_migrate_model(using, table.model) if table.using is None else using in table.using)
    ]


def declared_tables() -> list[Table]:
    """Raises ImproperlyConfigured at the first mistake."""
    tables: dict[type[Model], Table] = {}
    inherited: list[tuple[type[Model], Table]] = []
    for declared in tracked_models:
        own, *parents = _tables_of(declared)
        if tables.setdefault(own.model, own) != own:
            raise _mistake(own.model, "It is tracked twice, with different options.")
        inherited += [(own.model, parent) for parent in parents]
    named_outright = set(tables)
    for child, parent in inherited:
        chosen = tables.setdefault(parent.model, parent)
        if not (_satisfies(chosen, parent) if parent.model in named_outright else chosen == parent):
            raise _mistake(
                child,
                f"Its inherited fields are in the table of {parent.model._meta.label}, which is tracked "
                f"with other options. Give their options in track({parent.model.__name__}) too.",
            )
    for table in tables.values():
        _check_store_path(table, tables)
    return list(tables.values())


def _tables_of(declared: TrackedModel) -> list[Table]:
    """The model's own table, and then its parents' under multi-table inheritance."""
    model = _concrete_model(declared.model)
    if unknown := [name for name in declared.using or () if name not in connections or not is_postgres(name)]:
        raise _mistake(model, f"using names {unknown[0]!r}, which is not a PostgreSQL entry of DATABASES.")
    if {"include", "exclude"} <= set(declared.lists):
        raise _mistake(model, "Give include or exclude, not both.")
    lists = {
        option: [_field(model, model, name, option) for name in names]
        for option, names in declared.lists.items()
    }
    if any(each not in model._meta.local_fields for each in lists.get("key", ())):
        raise _mistake(model, "key can't name an inherited field, which is in another table.")
    labels = {
        f"{option}_column": _field(model, model, name, option)
        for option, name in (("number", declared.number), ("name", declared.name))
        if name
    }
    path = _store_path(model, declared.store) if declared.store else ()
    parents = [parent for parent in model._meta.get_parent_list() if not parent._meta.proxy]
    return [_table(each, each is model, declared, lists, labels, path) for each in (model, *parents)]


def _table(
    model: type[Model],
    is_own: bool,
    declared: TrackedModel,
    lists: dict[str, list[Column]],
    labels: dict[str, Column],
    path: tuple[Column, ...],
) -> Table:
    local = model._meta.local_concrete_fields
    given: dict[str, Any] = {
        option: [_column(each) for each in fields if each in local] for option, fields in lists.items()
    }
    given |= {option: _column(each) for option, each in labels.items() if each in local}
    if not is_own:
        given.pop("key", None)
        # A list that names none of a parent's fields must not switch off its default redaction.
        given["redact"] = given.get("redact") or None
        while path and path[0] not in local and _is_parent_link(path[0]):
            path = path[1:]
        path = path if path and path[0] in local else ()
    if path:
        given["store_column" if len(path) == 1 else "store_via"] = _column(path[0])
    if "include" in given:
        needed = given.get("key") or [_column(each) for each in model._meta.pk_fields]
        given["include"] = sorted({*given["include"], *needed, *map(_column, path[:1])})
    options = Options(resource=declared.resource if is_own else None, strict=declared.strict, **given)
    return Table(model, options, path, declared.using)


def _satisfies(chosen: Table, implied: Table) -> bool:
    """Whether a parent's own declaration hides all that a child's asks to hide."""
    has, wants = chosen.options, implied.options

    def recorded(options: Options) -> set[str]:
        return set(chosen.columns if options.include is None else options.include) - set(options.exclude)

    shown = recorded(has) - set(has.redact or ())
    return recorded(has) <= recorded(wants) and not shown & set(wants.redact or ())


def _store_path(model: type[Model], store: str) -> tuple[Column, ...]:
    path: list[Column] = []
    holder: Any = model
    for name in store.split("__"):
        if holder is None:
            raise _mistake(model, f"store goes on after {path[-1].name}, which is not a foreign key.")
        step = _field(model, holder, name, "store")
        links = holder._meta.get_path_to_parent(step.model._meta.concrete_model)
        path += [*(link.join_field for link in links), step]
        holder = step.related_model and _concrete_model(step.related_model)
    if len(path) > MOST_HOPS + 1:
        raise _mistake(model, f"store may follow at most {MOST_HOPS} foreign keys.")
    return tuple(path)


def _check_store_path(table: Table, tables: dict[type[Model], Table]) -> None:
    if len(table.store_path) < 2:
        return
    first, *rest = table.store_path
    parent = _concrete_model(first.related_model)
    if parent not in tables or list(tables[parent].store_path) != rest:
        names = "__".join(each.name for each in rest if not _is_parent_link(each))
        raise _mistake(
            table.model,
            f"Its store comes from its {first.name}, so add track({parent.__name__}, store={names!r}).",
        )


def _field(tracked: type[Model], model: type[Model], name: str, option: str) -> Column:
    try:
        found = model._meta.pk if name == "pk" else model._meta.get_field(name)
    except FieldDoesNotExist:
        fields = ", ".join(each.name for each in model._meta.concrete_fields)
        raise _mistake(
            tracked, f"{option} names {name!r}, but {model.__name__} has only: {fields}."
        ) from None
    if found.many_to_many:
        advice = f"Its rows are recorded by track({model.__name__}.{name}.through)."
        raise _mistake(tracked, f"{option} names {name!r}, which has a table of its own. {advice}")
    if not isinstance(found, Field) or not found.column:
        raise _mistake(tracked, f"{option} names {name!r}, which has no column.")
    return found


def _concrete_model(given: Any) -> type[Model]:
    try:
        model = apps.get_model(given) if isinstance(given, str) else given
    except (LookupError, ValueError):
        raise ImproperlyConfigured(f"track({given!r}): No installed app has such a model.") from None
    if not (isinstance(model, type) and issubclass(model, Model)) or model._meta.abstract:
        raise ImproperlyConfigured(
            f"track({given!r}): Pass a model that has a table. For a many-to-many field, pass its `through`."
        )
    return model._meta.concrete_model or model


def _is_parent_link(step: Column) -> bool:
    return bool(step.remote_field and step.remote_field.parent_link)


def _column(each: Column) -> str:
    return str(each.column)


def _mistake(model: type[Model], message: str) -> ImproperlyConfigured:
    return ImproperlyConfigured(f"track({model._meta.label}): {message}")
