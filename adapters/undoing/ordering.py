"""Runs steps in an order that the tables' constraints accept, which it finds by trying."""

from collections import Counter
from collections.abc import Sequence

import psycopg
from psycopg import errors

from rowcast.adapters.postgres.database import Connection
from rowcast.adapters.undoing import statements
from rowcast.core.undoing.plans import CannotUndo
from rowcast.core.undoing.rows import Problem, Row
from rowcast.core.undoing.steps import Batch, Step, rounds_of

# Each failure is a round trip with the rows locked, so a search that goes nowhere must end.
SPARE_FAILURES = 200
FAILURES_FOR_EACH_STEP = 5


class Attempt:
    """Writes what it can, and remembers the statements that succeeded and why the others failed."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._done: list[Sequence[Batch]] = []
        self.silent_updates: Counter[str] = Counter()
        self.failure_count = self._most_failures = 0
        self._holds_children = True
        # For a row with a step that has not succeeded, the last error.
        self.errors: dict[Row, psycopg.Error] = {}

    async def run(self, steps: Sequence[Step]) -> None:
        self._most_failures = self.failure_count + SPARE_FAILURES + FAILURES_FOR_EACH_STEP * len(steps)
        self._holds_children = True
        waiting: list[Batch] = []
        for batches in rounds_of(steps):
            waiting = await self._sweep(waiting + batches)
            # Rows that pass unique values along have to be written one at a time.
            waiting = await self._sweep_apart(waiting, keep_references=True)
        # Rows that refer to each other in a circle have to be written at once.
        ready = self._ready(waiting)
        if len(ready) > 1 and await self._try(ready):
            waiting = await self._sweep([batch for batch in waiting if batch not in ready])
        waiting = await self._sweep_apart(waiting, keep_references=False)
        if any(map(self._is_untried_child, waiting)):
            self._holds_children = False
            await self._sweep_apart(await self._sweep(waiting), keep_references=False)

    async def repeat(self) -> None:
        """After a rollback, runs only the statements that succeeded."""
        self.silent_updates.clear()
        for batches in self._done:
            self.silent_updates += await statements.write(self._connection, batches)

    async def _sweep_apart(self, waiting: list[Batch], *, keep_references: bool) -> list[Batch]:
        while (parted := self._parted(waiting, keep_references=keep_references)) != waiting:
            waiting = await self._sweep(parted)
        return waiting

    async def _sweep(self, batches: list[Batch]) -> list[Batch]:
        """Goes through the batches until none succeeds, and gives those that are left."""
        while True:
            left: list[Batch] = []
            held: set[Row] = set()
            for batch in batches:
                # A row's steps keep their order.
                free = [step for step in batch if step.row not in held]
                if free and not self._waits_for_parent(batch, left) and await self._try([free]):
                    batch = [step for step in batch if step.row in held]
                if batch:
                    left.append(batch)
                    held.update(step.row for step in batch)
            if not left or sum(map(len, left)) == sum(map(len, batches)):
                return left
            batches = left

    def _is_untried_child(self, batch: Batch) -> bool:
        step = batch[0]
        return step.action == "insert" and step.row.table.store_depth > 0 and step.row not in self.errors

    def _waits_for_parent(self, batch: Batch, waiting: Sequence[Batch]) -> bool:
        """A deferred key would let a row in before the parent that gives it its store."""
        return (
            self._holds_children
            and self._is_untried_child(batch)
            and any(
                step.action != "delete" and step.row.table.store_depth < batch[0].row.table.store_depth
                for step in (other[0] for other in waiting)
            )
        )

    def _parted(self, batches: list[Batch], *, keep_references: bool) -> list[Batch]:
        """With `keep_references`, a batch that waits for the other end of a foreign key stays whole."""
        parted: list[Batch] = []
        for batch in batches:
            error = self.errors.get(batch[0].row)
            stays_whole = keep_references and isinstance(error, errors.ForeignKeyViolation)
            parted += [batch] if stays_whole or self._is_untried_child(batch) else [[step] for step in batch]
        return parted

    @staticmethod
    def _ready(batches: list[Batch]) -> list[Batch]:
        ready, held = [], set[Row]()
        for batch in batches:
            if not any(step.row in held for step in batch):
                ready.append(batch)
            held.update(step.row for step in batch)
        return ready

    async def _try(self, batches: Sequence[Batch]) -> bool:
        if self.failure_count >= self._most_failures and self.errors:
            raise CannotUndo([Problem(row.label, reason_of(error)) for row, error in self.errors.items()])
        rows = [step.row for batch in batches for step in batch]
        try:
            async with self._connection.transaction():
                self.silent_updates += await statements.write(self._connection, batches)
        except psycopg.Error as error:
            if not is_refusal(error):
                raise
            self.failure_count += 1
            if len(batches) == 1:
                self.errors |= dict.fromkeys(rows, error)
            return False
        self._done.append(batches)
        for row in rows:
            self.errors.pop(row, None)
        return True


def is_refusal(error: psycopg.Error) -> bool:
    """Whether a table or trigger refused a write. Other errors concern locks, rights or the server."""
    trouble = isinstance(error, psycopg.OperationalError | errors.InsufficientPrivilege)
    return error.sqlstate is not None and not trouble


def reason_of(error: psycopg.Error) -> str:
    # An error's detail quotes values, and even a foreign key's may be those of a hidden column.
    return error.diag.message_primary or "the database refused it"
