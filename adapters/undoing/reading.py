"""Reads a transaction's writes from the log, and refuses where the log may not hold them all."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from psycopg.rows import dict_row
from psycopg.types.json import Jsonb

from rowcast.adapters.postgres.database import Connection, fetch_all, fetch_value, speaks_unicode
from rowcast.adapters.undoing.statements import QUERIES, lock_table
from rowcast.core import exact_json
from rowcast.core.errors import NotFound
from rowcast.core.events.ids import lowest_id_at
from rowcast.core.undoing.checks import uncompared_columns
from rowcast.core.undoing.plans import CannotUndo
from rowcast.core.undoing.rows import Problem, Row
from rowcast.core.undoing.tables import Column, Table
from rowcast.core.undoing.writes import Recorded, Write, write_of

# The plan is held in memory, and its rows stay locked while it runs.
MOST_EVENTS = 100_000
MOST_BYTES = 200_000_000
CLOCK_SKEW = timedelta(seconds=1)


@dataclass(frozen=True)
class _Extent:
    event_count: int
    byte_count: int
    first_id: str
    last_occurred_at: datetime
    unmatched_count: int
    counts_writes: bool


@dataclass(frozen=True)
class _Gaps:
    expired_through: str | None
    has_removals: bool
    has_unnoted_erasures: bool
    has_losses: bool


@dataclass
class Reader:
    connection: Connection
    transaction_id: str
    tables: dict[int, Table] = field(default_factory=dict)

    async def read_transaction(self) -> list[Write]:
        """Each write that it gives has a key, and its table is locked against changes of shape."""
        selection = {"transaction_id": self.transaction_id, "after": 0}
        (extent,) = await fetch_all(self.connection, _Extent, QUERIES["extent"], selection)
        self._check_extent(extent)
        events = await fetch_all(self.connection, Recorded, QUERIES["events"], selection)
        since = selection | {"first_id": extent.first_id}
        (gaps,) = await fetch_all(self.connection, _Gaps, QUERIES["gaps"], since)
        self._check_gaps(extent, gaps)

        writes, problems = await self._writes_of(events, "the transaction truncated it")
        for write in writes:
            table, versions = write.table, filter(None, (write.old, write.new))
            if not table.key:
                problems.append(Problem(table.name, "it has no key"))
            elif not table.is_enabled:
                problems.append(Problem(table.name, "its trigger is disabled"))
            elif not all(map(table.has_key, versions)):
                subject = f"{table.name} (event {write.event.id})"
                fault = "cut" if write.event.truncated else "null, or not recorded"
                problems.append(Problem(subject, f"its key was {fault}"))
            elif altered := table.altered(table.key):
                problems.append(Problem(table.name, f"its key's column {altered[0]} has been altered since"))
        if problems:
            raise CannotUndo(problems)
        for table in self.tables.values():
            if not table.is_key_unique:
                # No index would stop another writer from adding a second row with one of the keys.
                await lock_table(self.connection, table.name, against_writers=True)
        return writes

    async def read_own_writes(self, after: int) -> tuple[list[Write], list[Problem]]:
        """What the undo has recorded so far, after that position of the inbox."""
        selection = {"transaction_id": None, "after": after}
        events = await fetch_all(self.connection, Recorded, QUERIES["events"], selection)
        return await self._writes_of(events, "a trigger would truncate it")

    async def hidden_changes_since(self, rows: Sequence[Row]) -> list[Problem]:
        """Later changes to columns that can't be compared with the live rows, which must be locked."""
        problems = []
        for table in self.tables.values():
            doubtful = [
                (row, names) for row in rows if row.table is table and (names := uncompared_columns(row))
            ]
            wanted = [
                {
                    "number": n,
                    "resource_id": e.resource_id,
                    "store_id": e.store_id,
                    "after": e.id,
                    "columns": names + table.key,
                }
                for n, (row, names) in enumerate(doubtful)
                for e in [row.writes[-1].event]
            ]
            if not wanted:
                continue
            parameters = {
                "rows": Jsonb(wanted),
                "resource": table.resource,
                "has_store_column": table.has_store_column,
                "transaction_id": self.transaction_id,
            }
            for number in sorted(await fetch_value(self.connection, QUERIES["changed_later"], parameters)):
                row, names = doubtful[number]
                reason = f"it has changed since, perhaps in {', '.join(names)}, which can't be compared"
                problems.append(Problem(row.label, reason))
        return problems

    def _check_extent(self, extent: _Extent) -> None:
        if extent.unmatched_count:
            raise self._refusal(
                "part of it is still unmatched. Run a worker, or `rowcast drain`, and try again"
            )
        if not extent.event_count:
            raise NotFound(f"The log holds no write of transaction {self.transaction_id} to a tracked table.")
        if extent.event_count > MOST_EVENTS or extent.byte_count > MOST_BYTES:
            raise self._refusal(
                f"it has over {MOST_EVENTS:,} events or {MOST_BYTES // 10**6} MB. Use rowcast.rows_at"
            )
        if not extent.counts_writes:
            raise self._refusal("the setting track_counts is off, so a cascade could delete rows unnoticed")
        # Ids are given after the commit, so one transaction's first id is later than its last write.
        if extent.first_id < lowest_id_at(extent.last_occurred_at - CLOCK_SKEW):
            raise self._refusal(
                "two transactions seem to have had this id, as after a restore into another server"
            )

    def _check_gaps(self, extent: _Extent, gaps: _Gaps) -> None:
        if gaps.expired_through and gaps.expired_through >= min(
            extent.first_id, lowest_id_at(extent.last_occurred_at)
        ):
            raise self._refusal("retention may have removed some of its events")
        # What is left may say something else. Half of a move between stores looks like an insert.
        if gaps.has_removals:
            raise self._refusal("some of its events were erased, or deleted with their store")
        if gaps.has_unnoted_erasures:
            raise self._refusal("an erasure by release 1.0 may have removed some of its events")
        if gaps.has_losses:
            raise self._refusal("events were lost, and some may be its own. Run `rowcast doctor`")

    def _refusal(self, reason: str) -> CannotUndo:
        return CannotUndo([Problem(f"transaction {self.transaction_id}", reason)])

    async def _writes_of(
        self, events: Sequence[Recorded], if_truncated: str
    ) -> tuple[list[Write], list[Problem]]:
        writes, problems = [], []
        for event in events:
            if event.tracking_id is None:
                problems.append(Problem(event.table_name, "it is no longer tracked under this name"))
            elif event.verb == "truncated":
                problems.append(Problem(event.table_name, if_truncated))
            else:
                data, previous = exact_json.decode(event.data), exact_json.decode(event.previous)
                table = await self._table(event.tracking_id)
                writes.append(write_of(event, table, data, previous, speaks_unicode(self.connection)))
        return writes, problems

    async def _table(self, tracking_id: int) -> Table:
        if tracking_id not in self.tables:
            selection = {"tracking_id": tracking_id, "transaction_id": self.transaction_id}
            name = await fetch_value(self.connection, QUERIES["table_name"], selection)
            await lock_table(self.connection, name, against_writers=False)
            columns = await fetch_all(self.connection, Column, QUERIES["columns"], selection)
            cursor = await self.connection.cursor(row_factory=dict_row).execute(QUERIES["table"], selection)
            (described,) = await cursor.fetchall()
            self.tables[tracking_id] = Table(columns={column.name: column for column in columns}, **described)
        return self.tables[tracking_id]
