"""Follows each row through a transaction's writes, to learn how it began and how it ended."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from rowcast.core.undoing.tables import Table, Unknown, Version, is_known, is_same
from rowcast.core.undoing.writes import Write

Place = tuple[Table, Hashable]


@dataclass(frozen=True)
class Problem:
    """A reason not to undo. `subject` names a row, a table or the transaction."""

    subject: str
    reason: str


@dataclass(eq=False)
class Row:
    table: Table
    # In the order in which they happened. A delete may be followed by an insert with the same key.
    writes: list[Write]
    # Ignored columns that have changed since, and so are left as they are.
    left_alone: set[str] = field(default_factory=set)

    @property
    def before(self) -> Version | None:
        return self.writes[0].old

    @property
    def after(self) -> Version | None:
        return self.writes[-1].new

    @property
    def label(self) -> str:
        return self.table.label(self.after or self.before or self.writes[0].new or {})

    @property
    def places(self) -> set[Place]:
        versions = (version for write in self.writes for version in (write.old, write.new) if version)
        return {(self.table, self.table.key_of(version)) for version in versions}

    @property
    def changes_key(self) -> bool:
        return len(self.places) > 1

    def to_restore(self) -> list[str]:
        """The columns whose earlier values are needed."""
        before, after = self.before, self.after
        if before is None:
            return []
        if after is None:
            return list(before)
        touched: set[str] = set()
        for write in self.writes:
            # Nothing says which columns changed between a delete and an insert, so any may have.
            touched.update(write.event.changed if write.old and write.new else before)
        return sorted(name for name in touched - self.left_alone if not is_same(before, after, name))

    def is_changed(self) -> bool:
        return (self.before is None) != (self.after is None) or bool(self.to_restore())


def follow_rows(writes: Iterable[Write]) -> list[Row]:
    """The rows that the writes touched. Each write must have its keys."""
    rows: list[Row] = []
    living: dict[Place, list[Row]] = defaultdict(list)
    deleted: dict[Place, Row] = {}
    for write in writes:
        table = write.table
        if write.old is None:
            # A row that moves to another store or partition is recorded as deleted and then created.
            row = deleted.pop(_place(table, write.new), None)
        else:
            # While a statement swaps keys, two rows have the same one. Their other values tell them apart.
            here = living[_place(table, write.old)]
            row = next((each for each in here if table.agree(each.after or {}, write.old)), None)
            if row:
                here.remove(row)
        if row is None:
            rows.append(row := Row(table, []))
        row.writes.append(write)
        if write.new is None:
            deleted[_place(table, write.old)] = row
        else:
            living[_place(table, write.new)].append(row)
    return _join_out_of_order(rows)


def _join_out_of_order(rows: list[Row]) -> list[Row]:
    """A trigger's write can be recorded before the one that it followed, so that a row looks like two."""
    while True:
        joined: set[Row] = set()
        for rivals in _rivals(rows):
            pairs = ((a, b) for a in rivals for b in rivals if a is not b and not joined & {a, b})
            for first, second in pairs:
                if first.writes and second.writes and _continues(first, second):
                    first.writes, second.writes = first.writes + second.writes, []
                    joined |= {first, second}
                    break
        if not joined:
            return rows
        rows = [row for row in rows if row.writes]


def _continues(first: Row, second: Row) -> bool:
    return bool(first.after and second.before and first.table.agree(first.after, second.before))


def _rivals(rows: Sequence[Row]) -> list[list[Row]]:
    """Groups of rows that seem to have begun, or to have ended, with the same key."""
    groups: dict[tuple[int, Place], list[Row]] = defaultdict(list)
    for row in rows:
        for side, version in enumerate((row.before, row.after)):
            if version:
                groups[side, _place(row.table, version)].append(row)
    return [group for group in groups.values() if len(group) > 1]


def _place(table: Table, version: Version | None) -> Place:
    assert version
    return table, table.key_of(version)


def problems_in_events(rows: Sequence[Row]) -> Iterator[Problem]:
    """What rules out an undo, whatever the tables hold now."""
    for rivals in _rivals(rows):
        yield Problem(
            rivals[0].label, "its events don't add up: the key is not unique, or a write was not recorded"
        )
    for row in rows:
        table, before = row.table, row.before or {}
        for name in row.to_restore():
            if not is_known(before, name):
                reason = before.get(name, Unknown("hidden")).reason
                yield Problem(row.label, f"the earlier value of {name} was {reason}")
            elif name not in table.fields and (row.after or before[name] is not None):
                yield Problem(row.label, f"column {name} has been renamed, dropped or hidden since")
            elif table.altered([name]):
                yield Problem(row.label, f"column {name} has been altered since, so its value may not fit")
        if row.before and not row.after:
            for column in table.columns.values():
                is_missing = column.name not in before or column.name not in table.fields
                if is_missing and not (column.is_nullable or column.has_default):
                    yield Problem(row.label, f"column {column.name} needs a value, and none was recorded")
        if _may_be_two_rows(row):
            yield Problem(row.label, "it can't be told from another row with which it may have swapped keys")


def _may_be_two_rows(row: Row) -> bool:
    """Two rows that differ only in hidden columns, and pass a key on in one statement, look like one row."""
    table = row.table
    if not table.has_hidden_columns or (table.is_key_unique and not table.deferrable_keys):
        return False
    moves = [bool(set(write.event.changed) & set(table.key)) for write in row.writes]
    return any(first and second for first, second in pairwise(moves))
