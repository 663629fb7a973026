"""What an undo shows of itself."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rowcast.core.errors import Conflict
from rowcast.core.undoing.checks import TableWrites
from rowcast.core.undoing.rows import Problem, Row
from rowcast.core.undoing.steps import Action
from rowcast.core.undoing.tables import Table, Unknown, Version, is_known


class CannotUndo(Conflict):
    def __init__(self, problems: Sequence[Problem]) -> None:
        self.problems = list(dict.fromkeys(problems))
        lines = "".join(f"\n  {problem.subject}: {problem.reason}" for problem in self.problems)
        super().__init__(f"Nothing was changed, because the transaction can't be undone exactly:{lines}")


@dataclass(frozen=True)
class Change:
    action: Action
    row: str
    # For an update, the columns that it writes. Otherwise the whole row, on the side where it exists.
    present: Mapping[str, Any]
    restored: Mapping[str, Any]


@dataclass(frozen=True)
class Plan:
    changes: list[Change] = field(default_factory=list)
    # What the undo can't vouch for, and what else it sets off.
    caveats: list[str] = field(default_factory=list)
    # The undo's own transaction, once that has committed.
    transaction_id: str | None = None


def change_of(row: Row) -> Change:
    if row.before and row.after:
        names = row.to_restore()
        return Change("update", row.label, _shown(row.after, names), _shown(row.before, names))
    fields = row.table.fields
    return Change(
        "insert" if row.before else "delete", row.label, _shown(row.after, fields), _shown(row.before, fields)
    )


def _shown(version: Version | None, names: Sequence[str]) -> dict[str, Any]:
    values = {name: version[name] for name in names if name in version} if version else {}
    return {
        name: f"[{value.reason}]" if isinstance(value, Unknown) else value for name, value in values.items()
    }


def caveats_of(rows: Sequence[Row], counts: Sequence[TableWrites]) -> list[str]:
    doubts: dict[tuple[Table, str], set[str]] = {}
    for row in rows:
        for name, why in _doubts(row):
            doubts.setdefault((row.table, why), set()).add(name)
    caveats = [
        f"Can't vouch for {', '.join(sorted(names))} of {table.name}: {why}."
        for (table, why), names in doubts.items()
    ]
    planned = {row.table.name for row in rows}
    return caveats + [
        f"A trigger or cascade also writes to {count.table_name}: "
        f"{count.inserted:,} inserted, {count.updated:,} updated."
        for count in counts
        if count.table_name not in planned
    ]


def _doubts(row: Row) -> Iterator[tuple[str, str]]:
    table, before, after = row.table, row.before, row.after
    version = before or after or {}
    fate = "left as it is" if before and after else "given its default" if before else "deleted with its row"
    for name in (*table.unrecorded, *(name for name in table.fields if name not in version)):
        yield name, f"not recorded, and {fate}"
    if not before:
        yield from (
            (name, f"not recorded whole, and {fate}") for name in version if not is_known(version, name)
        )
        return
    for name in table.ignored:
        if name in table.fields and name not in table.key:
            yield name, "ignored, so some of its changes have no event"
    for name in table.writable(row.to_restore()):
        column = table.columns[name]
        if column.form == "json" and before[name] is None and column.is_nullable:
            yield name, "JSON's null is recorded like SQL's, and comes back as SQL's"
        elif column.form in ("nested_json", "json_array") and before[name] is not None:
            yield name, "a JSON null inside it comes back as SQL's"
