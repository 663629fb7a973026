"""Compares what the code declares with what a database has, and gives the steps that bring them together."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from django.db import connections
from django.db.migrations import AddField, Migration, RunSQL, SeparateDatabaseAndState
from django.db.migrations.operations.base import Operation

from rowcast.api.django.declarations import rules
from rowcast.api.django.queries import query
from rowcast.api.django.tables import Options, Table, tables_on

Row = dict[str, Any]
# The migrations that are about to run, each with whether it runs backwards.
Plan = Sequence[tuple[Migration, bool]]
# A file in sql/queries, the name of a query in it, and its values.
Call = tuple[str, str, dict[str, Any]]


@dataclass(frozen=True)
class Step:
    """One transaction. With no calls, it is a difference that only Django's own migrations can remove."""

    subject: str
    # What the system check says. It is empty for a step that is taken although nothing differs.
    difference: str
    calls: tuple[Call, ...] = ()
    # What `migrate` prints once it is done.
    outcome: str = ""


class Comparison:
    """Reads the database once, so make a new one after applying steps."""

    def __init__(self, using: str) -> None:
        self._using = using
        self._tracked = {row["name"]: row for row in query(using, "tracked")}
        self._applied = {(row["kind"], row["name"]): row for row in query(using, "declared")}
        quote = connections[using].ops.quote_name
        self._tables = [(table, self._find(quote(table.model._meta.db_table))) for table in tables_on(using)]

    def steps(self) -> list[Step]:
        return [
            *self._rule_removals(),
            *self._table_removals(),
            *self._table_changes(),
            *self._rule_changes(),
        ]

    def precautions(self, plan: Plan) -> Iterator[Step]:
        """Limits tables to the columns that they record now, where a migration may write a secret to another.

        `track` can't exclude a column before it exists, and by then it may have been written to.
        """
        for table, found in self._tables:
            tracked = self._tracked.get(found["name"]) if found else None
            if found and tracked:
                withheld = _newly_hidden(table, tracked)
                if withheld or (tracked["include"] is None and _may_gain_secret(table, found, tracked, plan)):
                    yield from _narrowing(found, tracked, withheld)
        for row in self._undeclared_tables() if self._may_be_renaming() else ():
            found = self._find(row["name"])
            tracked = self._tracked.get(found["name"]) if found else None
            if found and tracked and tracked["include"] is None:
                yield from _narrowing(found, tracked, set())

    def _find(self, name: str) -> Row | None:
        return next(iter(query(self._using, "find_table", {"table": name})), None)

    def _may_be_renaming(self) -> bool:
        """While a model's table is missing, a table that no model names may be that one by an old name."""
        return any(found is None and table.model._meta.managed for table, found in self._tables)

    def _undeclared_tables(self) -> list[Row]:
        """Those that an earlier `migrate` tracked. Each comes before the table that gives it its store."""
        declared = {found["name"] for _, found in self._tables if found}
        rows = [
            row for (kind, name), row in self._applied.items() if kind == "table" and name not in declared
        ]
        return sorted(rows, key=lambda row: -json.loads(row["definition"])["hops"])

    def _table_changes(self) -> Iterator[Step]:
        faults = {row["table_name"]: row["fault"] for row in query(self._using, "faults")}
        waiting: set[object] = set()
        for table, found in self._tables:
            label, path = table.model._meta.label, table.store_path
            if found is None or table.options.named - set(found["columns"]) or path[1:] in waiting:
                waiting |= {path} if path else set()
                if found:
                    yield Step(label, "its options name columns that the database doesn't have yet")
                continue
            name, tracked = found["name"], self._tracked.get(found["name"])
            wanted = _with_unknown_columns_hidden(table, found, tracked)
            difference = _difference(wanted, found, tracked) or faults.get(name)
            remember = _remember("table", name, {"hops": len(path)})
            if difference:
                yield Step(label, difference, (_track(name, wanted), remember), f"Tracking {label}")
            elif ("table", name) not in self._applied:
                yield Step(label, "it was tracked in another way", (remember,))

    def _table_removals(self) -> Iterator[Step]:
        for row in self._undeclared_tables():
            name, tracked = row["name"], self._tracked.get(row["name"])
            forget: Call = ("django", "forget", row)
            if tracked is None:
                yield Step(f"table {name}", "it was renamed or untracked", (forget,))
            elif tracked["is_gone"] or not self._may_be_renaming():
                untrack: Call = ("tracking", "untrack", {"table": name})
                difference = "it is gone" if tracked["is_gone"] else "no `track` call names it"
                yield Step(f"table {name}", difference, (untrack, forget), f"No longer tracking {name}")

    def _rule_changes(self) -> Iterator[Step]:
        # Aliases come first, as an exposure may name one.
        for (using, kind, type), definition in sorted(rules.items()):
            if using != self._using:
                continue
            row = self._applied.get((kind, type))
            apply: Call = ("django", "alias" if kind == "alias" else "expose", definition)
            if not (row and row["is_in_force"] and json.loads(row["definition"]) == definition):
                calls = (apply, _remember(kind, type, definition))
                yield Step(f"{kind} {type}", "it is new or changed", calls, f"Applying {kind} {type}")
            elif kind == "exposure":
                # It depends on its table's columns and its view, which a migration may have changed.
                yield Step(f"{kind} {type}", "", (apply,))

    def _rule_removals(self) -> Iterator[Step]:
        for (kind, type), row in sorted(self._applied.items(), reverse=True):
            if kind != "table" and (self._using, kind, type) not in rules:
                remove: Call = ("django", "unalias" if kind == "alias" else "unexpose", row)
                calls = (remove, ("django", "forget", row))
                yield Step(f"{kind} {type}", "it has left the code", calls, f"Removing {kind} {type}")


def _with_unknown_columns_hidden(table: Table, found: Row, tracked: Row | None) -> Options:
    """A column with no field can't be named in `exclude`, so it is excluded unless it is recorded already.

    That keeps a secret hidden between the removal of its field and the removal of its column.
    """
    if table.options.include is not None:
        return table.options
    unknown = set(found["columns"]) - table.columns - set(tracked["visible"] or () if tracked else ())
    return replace(table.options, exclude=[*table.options.exclude, *sorted(unknown)])


def _difference(wanted: Options, found: Row, tracked: Row | None) -> str | None:
    if tracked is None or tracked["is_gone"]:
        return "it is not tracked"
    if not tracked["enabled"]:
        return "its trigger is missing or disabled"
    expected = asdict(replace(wanted, resource=wanted.resource or found["default_resource"]))
    differences = [
        f"{option} is {tracked[option]!r} in the database and {value!r} in the code"
        for option, value in expected.items()
        if _comparable(option, value) != _comparable(option, tracked[option])
    ]
    return ", ".join(differences) or None


def _comparable(option: str, value: object) -> object:
    return set(value) if isinstance(value, list) and option != "key" else value


def _newly_hidden(table: Table, tracked: Row) -> set[str]:
    """Columns that the database still records, and that the code no longer wants recorded."""
    include = table.options.include
    hidden = table.options.hidden | (set() if include is None else table.columns - set(include))
    # The present options can't do without these.
    key = tracked["key"] or [each.column for each in table.model._meta.pk_fields]
    needed = {*key, tracked["store_column"], tracked["store_via"]}
    return (hidden & set(tracked["visible"] or ())) - needed


def _may_gain_secret(table: Table, found: Row, tracked: Row, plan: Plan) -> bool:
    options, app = table.options, table.model._meta.app_label
    if options.include is not None or options.hidden - set(found["columns"]):
        return True
    if any(backwards and migration.app_label == app for migration, backwards in plan):
        return True
    # To change a column's type, a migration often copies it to another that the code never names.
    has_secret = set(found["columns"]) - set(tracked["visible"] or ())
    return bool(has_secret) and any(
        _may_add_unknown_column(table, migration.app_label, each)
        for migration, _ in plan
        for each in migration.operations
    )


def _may_add_unknown_column(table: Table, app: str, operation: Operation) -> bool:
    meta = table.model._meta
    if isinstance(operation, SeparateDatabaseAndState):
        return any(_may_add_unknown_column(table, app, each) for each in operation.database_operations)
    if isinstance(operation, RunSQL):
        return meta.db_table.lower() in str([operation.sql, operation.reverse_sql]).lower()
    if isinstance(operation, AddField) and (app, operation.model_name_lower) == (
        meta.app_label,
        meta.model_name,
    ):
        shown = [
            each for each in meta.get_fields() if getattr(each, "column", "") not in table.options.hidden
        ]
        return operation.name not in {each.name for each in shown}
    return False


def _narrowing(found: Row, tracked: Row, withheld: set[str]) -> Iterator[Step]:
    """Keeps a table's present options, with an allow-list of the columns that it records."""
    now = Options(**{option.name: tracked[option.name] for option in fields(Options)})
    columns = set(found["columns"]) - withheld
    visible, redacted = (
        [name for name in tracked[each] if name in columns] for each in ("visible", "redacted")
    )
    narrowed = replace(
        now,
        include=[*visible, *redacted],
        exclude=[],
        redact=None if now.redact is None else redacted,
        show=[name for name in now.show if name in visible],
        ignore=[name for name in now.ignore if name in visible],
        number_column=now.number_column if now.number_column in columns else None,
        name_column=now.name_column if now.name_column in columns else None,
    )
    if narrowed.named <= columns:
        yield Step(f"table {found['name']}", "", (_track(found["name"], narrowed),))


def _track(table: str, options: Options) -> Call:
    return "tracking", "track", {"table": table, **asdict(options)}


def _remember(kind: str, name: str, definition: object) -> Call:
    return "django", "remember", {"kind": kind, "name": name, "definition": json.dumps(definition)}
