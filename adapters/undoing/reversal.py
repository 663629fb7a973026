"""Puts a transaction's rows back, inside the caller's transaction.

Nothing here predicts what the tables' triggers and cascades will do. It writes, looks at what happened,
and raises unless that is exactly the plan.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import psycopg

from rowcast.adapters.postgres.database import Connection, fetch_all, fetch_value
from rowcast.adapters.undoing import statements
from rowcast.adapters.undoing.ordering import Attempt, is_refusal, reason_of
from rowcast.adapters.undoing.reading import Reader
from rowcast.adapters.undoing.statements import QUERIES
from rowcast.core.undoing import checks
from rowcast.core.undoing.checks import Live, Stores, TableWrites
from rowcast.core.undoing.plans import CannotUndo, Plan, caveats_of, change_of
from rowcast.core.undoing.rows import Problem, Row, follow_rows, problems_in_events
from rowcast.core.undoing.steps import Step, orders_to_try, step_between

# A trigger that keeps a total changes its row again as other rows are put back, and that may set off another.
CORRECTIONS = 3


async def reverse(connection: Connection, transaction_id: str) -> Plan:
    """Gives what it did. Raises CannotUndo, after which the caller must roll back."""
    await connection.execute(QUERIES["begin"], {"transaction_id": transaction_id})
    reader = Reader(connection, transaction_id)
    rows = follow_rows(await reader.read_transaction())
    problems = list(problems_in_events(rows))
    rows = [row for row in rows if row.is_changed()]
    try:
        live = await statements.lock_rows(connection, rows)
    except psycopg.DataError as error:
        raise CannotUndo([Problem(f"transaction {transaction_id}", reason_of(error))]) from None
    _refuse([*problems, *checks.changes_since(rows, live), *await reader.hidden_changes_since(rows)])
    checks.leave_ignored_changes(rows, live)

    reversal = _Reversal(connection, reader, rows, live, await statements.read_stores(connection, rows))
    for steps in orders_to_try(rows):
        try:
            counts = await reversal.run(steps)
        except CannotUndo as refusal:
            problems = refusal.problems
        else:
            return Plan([change_of(row) for row in rows if row.is_changed()], caveats_of(rows, counts))
    raise CannotUndo(problems)


def _refuse(problems: Iterable[Problem]) -> None:
    if found := list(problems):
        raise CannotUndo(found)


@dataclass(frozen=True)
class _Reversal:
    connection: Connection
    reader: Reader
    rows: Sequence[Row]
    live_before: Live
    stores_before: Stores

    async def run(self, steps: Sequence[Step]) -> list[TableWrites]:
        """Leaves the rows as they were before the transaction, or else as it found them."""
        connection = self.connection
        position = await fetch_value(connection, QUERIES["last_inbox_position"])
        try:
            async with connection.transaction():
                await statements.defer_constraints(connection, self.reader.tables.values())
                attempt, counted = Attempt(connection), await self._count_writes()
                async with connection.transaction() as trial:
                    await self._write(attempt, steps)
                    if attempt.failure_count:
                        raise psycopg.Rollback(trial)
                if attempt.failure_count:
                    # Postgres also counts the rows of statements that failed, so this runs the others again.
                    counted = await self._count_writes()
                    await attempt.repeat()
                if attempt.errors:
                    await self._check_rows(attempt)
                # This also runs deferred triggers, so everything else is checked after it.
                await connection.execute(QUERIES["check_constraints"])
                counts = _since(counted, await self._count_writes())
                writes, problems = await self.reader.read_own_writes(position)
                problems += checks.side_effects(
                    self.rows, self.live_before, writes, counts, attempt.silent_updates
                )
                stores = await statements.read_stores(connection, self.rows)
                problems += checks.misplaced_events(self.rows, writes, self.stores_before, stores)
                await self._check_rows(attempt, problems)
                return counts
        except psycopg.Error as error:
            if not is_refusal(error):
                raise
            table = ".".join(filter(None, [error.diag.schema_name, error.diag.table_name]))
            raise CannotUndo([Problem(table or "a trigger", reason_of(error))]) from None

    async def _write(self, attempt: Attempt, steps: Sequence[Step]) -> None:
        await attempt.run(steps)
        for _ in range(CORRECTIONS):
            live = await statements.lock_rows(self.connection, self.rows)
            # A row that is still waiting for a step may not have its key yet, and another may be there.
            corrections = [
                step
                for row, _ in checks.unrestored(self.rows, self.live_before, live)
                if row.before and row not in attempt.errors
                for found in checks.found_at(live, row, row.before)
                for step in step_between(
                    row, found, {name: row.before[name] for name in row.table.compared(row.before)}
                )
            ]
            if not corrections:
                return
            await attempt.run(corrections)

    async def _check_rows(self, attempt: Attempt, others: Sequence[Problem] = ()) -> None:
        live = await statements.lock_rows(self.connection, self.rows)
        wrong = list(checks.unrestored(self.rows, self.live_before, live))
        # A row can look right without its write, if a cascade did the work. But where keys were swapped, it
        # could also be another row that differs only in hidden columns.
        wrong += [(row, "") for row in attempt.errors if row.table.has_hidden_columns and row.changes_key]
        # When a write was refused, the other rows that are wrong only follow from that.
        refused = [
            Problem(row.label, reason_of(attempt.errors[row])) for row, _ in wrong if row in attempt.errors
        ]
        _refuse([*(refused or (Problem(row.label, reason) for row, reason in wrong)), *others])

    async def _count_writes(self) -> list[TableWrites]:
        return await fetch_all(self.connection, TableWrites, QUERIES["write_counts"])


def _since(earlier: Sequence[TableWrites], counts: Sequence[TableWrites]) -> list[TableWrites]:
    starts = {count.table_name: count for count in earlier}
    differences = []
    for count in counts:
        if start := starts.get(count.table_name):
            count = replace(
                count,
                inserted=count.inserted - start.inserted,
                updated=count.updated - start.updated,
                deleted=count.deleted - start.deleted,
            )
        if count.inserted or count.updated or count.deleted:
            differences.append(count)
    return differences
