"""Compares the live rows with what the events say, before the undo and after it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from rowcast.core.undoing.rows import Place, Problem, Row
from rowcast.core.undoing.tables import Version, is_known, is_same
from rowcast.core.undoing.writes import Write

# The rows that each key of the plan finds. There is one at most, unless the key is not unique.
Live = Mapping[Place, Sequence[Version]]
# For rows that take their store from a parent, that store.
Stores = Mapping[Place, str]


@dataclass(frozen=True)
class TableWrites:
    """How many rows of a table the undo has written, by Postgres's own count."""

    table_name: str
    inserted: int
    updated: int
    deleted: int
    # Whether it is tracked with columns that its events leave out.
    has_unrecorded_columns: bool


def found_at(live: Live, row: Row, version: Version) -> Sequence[Version]:
    return live.get((row.table, row.table.key_of(version)), [])


def changes_since(rows: Sequence[Row], live: Live) -> Iterator[Problem]:
    """Where the tables are not as the transaction left them."""
    occupied = {(row.table, row.table.key_of(row.after)) for row in rows if row.after}
    for row in rows:
        if row.after:
            found = found_at(live, row, row.after)
            if not found:
                yield Problem(row.label, "it has changed since: it was deleted, or has another key")
            elif len(found) > 1:
                yield Problem(row.label, "several rows have this key")
            elif names := row.table.differences(row.after, found[0]):
                yield Problem(row.label, f"it has changed since, in {', '.join(names)}")
        if (
            row.before
            and (row.table, row.table.key_of(row.before)) not in occupied
            and found_at(live, row, row.before)
        ):
            yield Problem(row.table.label(row.before), "it has changed since: another row has this key now")


def leave_ignored_changes(rows: Sequence[Row], live: Live) -> None:
    """An ignored column that has changed since doesn't stop the undo, and keeps its newer value."""
    for row in rows:
        if row.before and row.after:
            (found,) = found_at(live, row, row.after)
            ignored = set(row.table.ignored) - set(row.table.key)
            row.left_alone = {name for name in ignored if not is_same(row.after, found, name)}


def uncompared_columns(row: Row) -> list[str]:
    """The columns that the undo would overwrite or delete, and whose later changes only the log can show."""
    if row.after is None:
        return []
    at_stake = row.to_restore() if row.before else row.table.fields
    return [name for name in at_stake if not is_known(row.after, name) and name not in row.table.ignored]


def _planned(rows: Sequence[Row], live_before: Live) -> set[Place]:
    """The keys that are the plan's to write. One that a row only passed through may be another's by now."""
    planned = {place for row in rows for place in row.places if not live_before.get(place)}
    return planned | {(row.table, row.table.key_of(row.after)) for row in rows if row.after}


def unrestored(rows: Sequence[Row], live_before: Live, live: Live) -> Iterator[tuple[Row, str]]:
    """The rows that are not as they were before the transaction."""
    occupied = {(row.table, row.table.key_of(row.before)) for row in rows if row.before}
    # A cascade can move a row to a key that it had in between, where its own step misses it.
    to_vacate = _planned(rows, live_before) - occupied
    for row in rows:
        if any(live.get(place) for place in row.places & to_vacate):
            yield row, "a trigger, rule or cascade would leave a row with this key, or one that it had"
        elif row.before:
            found = found_at(live, row, row.before)
            if len(found) != 1:
                yield row, "a trigger, rule or cascade would keep it from being put back"
            elif names := row.table.differences(row.before, found[0]):
                yield row, f"{', '.join(names)} would not come out as it was, as when a trigger sets it"


def side_effects(
    rows: Sequence[Row],
    live_before: Live,
    writes: Sequence[Write],
    counts: Sequence[TableWrites],
    silent_updates: Mapping[str, int],
) -> Iterator[Problem]:
    """What the undo's own writes did beyond its plan. `silent_updates` are its steps with no event."""
    planned = _planned(rows, live_before)
    for write in writes:
        table = write.table
        for version in filter(None, (write.old, write.new)):
            if not table.has_key(version) or (table, table.key_of(version)) not in planned:
                verb = "change" if write.old and write.new else "delete" if write.old else "insert"
                subject = table.label(version) if table.has_key(version) else table.name
                yield Problem(subject, f"a cascade or trigger would {verb} it, and it is outside the plan")
                break
    for count in counts:
        recorded = [write for write in writes if write.table.name == count.table_name]
        if (excess := count.deleted - sum(write.new is None for write in recorded)) > 0:
            yield Problem(count.table_name, f"a cascade or trigger would delete {excess:,} of its rows")
            continue
        # A move to another store is an update that is recorded as a delete. An update that is neither
        # recorded nor the undo's own may have changed an unrecorded column of any row.
        recorded_updates = sum(write.old is not None for write in recorded) - count.deleted
        explained = recorded_updates + silent_updates.get(count.table_name, 0)
        if count.has_unrecorded_columns and count.updated > explained:
            yield Problem(count.table_name, "a cascade or trigger would update rows of it, outside the plan")


def misplaced_events(
    rows: Sequence[Row], writes: Sequence[Write], before: Stores, after: Stores
) -> Iterator[Problem]:
    """With `store_via`, an event goes to the store that the parent has at that moment.

    That must be one that the row was or will be in, and the last of them if the event puts it back for good.
    """
    allowed: dict[Place, set[str]] = defaultdict(set)
    for row in (row for row in rows if row.table.store_depth):
        places = row.places
        stores = {write.event.store_id for write in row.writes}
        stores |= {known[place] for known in (before, after) for place in places if place in known}
        for place in places:
            allowed[place] |= stores
    seen: set[Place] = set()
    for write in reversed(writes):
        table, version, store_id = write.table, write.new or write.old or {}, write.event.store_id
        if not table.has_key(version) or (place := (table, table.key_of(version))) not in allowed:
            continue
        is_for_good = write.old is None and place not in seen and place in after
        seen.add(place)
        if store_id not in ({after[place]} if is_for_good else allowed[place]):
            yield Problem(
                table.label(version), f"its event would go to the store {store_id}, which is not its own"
            )
