"""The inserts, updates and deletes that put rows back, and how they are grouped into statements."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from rowcast.core.undoing.rows import Row
from rowcast.core.undoing.tables import Version, is_known, is_same

Action = Literal["insert", "update", "delete"]
# Deletes go last, so that a row leaves a parent before the parent's deletion could cascade to it.
_ORDER = ("insert", "update", "delete")
LARGEST_BATCH = 5000


@dataclass(frozen=True, eq=False)
class Step:
    row: Row
    action: Action
    # Where the row is when the step runs. It is empty for an insert.
    key: Mapping[str, Any]
    values: Mapping[str, Any]
    # For a delete, that it runs before the other steps of its round.
    goes_early: bool = False

    @property
    def claims(self) -> set[object]:
        table = self.row.table
        # No foreign key can refer to a deferrable key, and swapping such keys takes a single statement.
        if table.deferrable_keys:
            return {self.row}
        ends = filter(None, (self.key, {**self.key, **self.values}))
        return {self.row, *((table, table.key_of(end)) for end in ends if table.has_key(end))}

    @property
    def store_id(self) -> str:
        return self.row.writes[0 if self.row.before else -1].event.store_id


# Steps for different rows of one table and store, with the same action and columns.
Batch = list[Step]


def step_between(row: Row, present: Version | None, wanted: Version | None) -> Iterator[Step]:
    """The step that takes a row from one version to another, unless there is nothing to write."""
    table = row.table
    key = {name: present[name] for name in table.key} if present else {}
    if wanted is None:
        yield Step(row, "delete", key, {})
        return
    names = [
        name
        for name in wanted
        if is_known(wanted, name)
        and name not in row.left_alone
        and not (present and is_same(wanted, present, name))
    ]
    if present:
        # A value that is unknown in the present version is written only if the transaction changed it.
        needed = row.to_restore()
        names = [name for name in names if is_known(present, name) or name in needed]
    values = {name: wanted[name] for name in table.writable(names)}
    if values or not present:
        yield Step(row, "update" if present else "insert", key, values)


def orders_to_try(rows: Sequence[Row]) -> Iterator[list[Step]]:
    yield direct_steps(rows)
    yield (retraced := retraced_steps(rows))
    if (rearranged := parents_first(retraced)) != retraced:
        yield rearranged
    if any(row.table.store_depth and not row.before for row in rows):
        # A row that was made after its parent moved has to leave before the parent moves back.
        yield [
            replace(step, goes_early=step.action == "delete" and step.row.table.store_depth > 0)
            for step in retraced
        ]


def direct_steps(rows: Sequence[Row]) -> list[Step]:
    """One step for each row, straight to how it was."""
    return parents_first(
        [step for row in reversed(rows) for step in step_between(row, row.after, row.before)]
    )


def parents_first(steps: Sequence[Step]) -> list[Step]:
    """With `store_via`, a row's event goes to the store that its parent has at that moment."""
    deepest = max((step.row.table.store_depth for step in steps), default=0)
    return sorted(steps, key=lambda step: deepest if step.action == "delete" else step.row.table.store_depth)


def retraced_steps(rows: Sequence[Row]) -> list[Step]:
    """One step for each write, newest first. This swaps unique values back the way they were swapped."""
    placed: list[tuple[str, Step]] = []
    for row in rows:
        present, place = row.after, row.writes[-1].event.id
        for write in reversed(row.writes):
            # A row's own steps keep their order, even where its events were recorded out of order.
            place = min(place, write.event.id)
            # An insert that follows a delete is undone together with it, by an update.
            if write.old is not None or write is row.writes[0]:
                placed += [(place, step) for step in step_between(row, present, write.old)]
                present = write.old
    return [step for _, step in sorted(placed, key=lambda pair: pair[0], reverse=True)]


def rounds_of(steps: Sequence[Step]) -> Iterator[list[Batch]]:
    """Groups consecutive steps, for as long as no row comes twice and no key passes from one row to another.

    A cascade may do a step's work before it runs. Its key must then find nothing, and not the next row.
    """
    taken: set[object] = set()
    start = 0
    for end, step in enumerate(steps):
        if taken & step.claims:
            yield _batches(steps[start:end])
            taken, start = set(), end
        taken |= step.claims
    yield _batches(steps[start:])


def _turn(step: Step) -> tuple[bool, int, int]:
    if step.goes_early:
        return False, -1, -step.row.table.store_depth
    is_delete = step.action == "delete"
    return is_delete, 0 if is_delete else step.row.table.store_depth, _ORDER.index(step.action)


def _batches(steps: Sequence[Step]) -> list[Batch]:
    groups: dict[object, Batch] = {}
    for step in sorted(steps, key=_turn):
        groups.setdefault((step.row.table, step.store_id, step.action, *step.values), []).append(step)
    return [
        group[n : n + LARGEST_BATCH] for group in groups.values() for n in range(0, len(group), LARGEST_BATCH)
    ]
