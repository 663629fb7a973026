"""A matcher's knowledge of the inbox, kept up to date by scans that pass each row once."""

from datetime import datetime
from itertools import chain
from time import monotonic

from rowcast.adapters.postgres.database import Connection, fetch_value
from rowcast.adapters.postgres.event_rows import fetch_rows
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.routing.backlog import Backlog
from rowcast.core.routing.gaps import Gaps

QUERIES = load_queries("inbox")
ROWS_IN_A_SCAN = 50_000
# How far the matcher looks ahead for other stores' rows. Each costs 16 bytes of memory.
MOST_ROWS_KNOWN = 2_000_000
_SETTLE_SECONDS = 0.25
_AUDIT_SECONDS = 60


def array_literal(numbers: list[int]) -> str:
    """psycopg would look at each element to choose a type, which takes several times as long."""
    return "{" + ",".join(map(str, numbers)) + "}"


class InboxIndex:
    def __init__(self) -> None:
        self.backlog = Backlog()
        self.has_log_work = False
        self.has_due_lookups = False
        # When the last scan began, provided that it reached the end of the inbox.
        self.complete_at: datetime | None = None
        self._gaps = Gaps()
        # The transactions that were writing to the inbox when the cursor stood at `_watched_through`.
        self._writers: set[str] | None = None
        self._watched_through = 0
        self._settle_at = 0.0
        self._audit_at = monotonic() + _AUDIT_SECONDS

    @property
    def has_work(self) -> bool:
        return bool(self.backlog.size) or self.has_log_work

    async def refresh(self, connection: Connection) -> None:
        if monotonic() >= self._audit_at:
            await self._audit(connection)
        settled = await self._settled_position(connection) if self._gaps else 0
        self.complete_at = None
        while self.complete_at is None and self.backlog.size < MOST_ROWS_KNOWN:
            if not await self._scan(connection):
                settled = 0
        if self.complete_at and settled:
            self._gaps.close_through(settled)

    async def _scan(self, connection: Connection) -> bool:
        """False if the inbox's sequence has gone back, so that the index had to start again."""
        firsts, lasts = zip(*self._gaps.ranges, strict=True)
        ranges = {"firsts": array_literal(list(firsts)), "lasts": array_literal(list(lasts))}
        rows = await fetch_rows(connection, QUERIES["scan"], {**ranges, "limit": ROWS_IN_A_SCAN})
        began_at, last_position, self.has_log_work, self.has_due_lookups, *_ = rows[0]
        if last_position < self._gaps.cursor:
            self._start_again()
            return False

        stores = [row[4:] for row in rows if row[4] is not None]
        for store_id, positions, row_keys, earlier_keys in stores:
            self.backlog.add(store_id, positions, row_keys, dict(earlier_keys or ()))
        found = sorted(chain.from_iterable(positions for _, positions, _, _ in stores))
        if len(found) < ROWS_IN_A_SCAN:
            self.complete_at = began_at
        self._gaps.note_scan(found, max([last_position, *found[-1:]]) if self.complete_at else found[-1])
        if self._gaps:
            self._gaps.join_before(self.backlog.oldest_position or self._gaps.cursor + 1)
        return True

    async def _settled_position(self, connection: Connection) -> int:
        """A position up to which no row can appear after the next scan, or 0."""
        if monotonic() < self._settle_at:
            return 0
        self._settle_at = monotonic() + _SETTLE_SECONDS
        rows = await (await connection.execute(QUERIES["open_writers"])).fetchall()
        if not rows:
            self._writers = None
            return self._gaps.cursor
        writers = {writer for writer, _ in rows}
        # A transaction is listed under another id once it is prepared, so any prepared one may be one of the
        # writers that are being waited for.
        if self._writers is not None and (
            self._writers & writers or any(is_prepared for _, is_prepared in rows)
        ):
            return 0
        settled = 0 if self._writers is None else self._watched_through
        self._writers, self._watched_through = writers, self._gaps.cursor
        return settled

    async def _audit(self, connection: Connection) -> None:
        """Finds rows that came in behind the cursor by other means than a write, such as a restore."""
        self._audit_at = monotonic() + _AUDIT_SECONDS
        first = await fetch_value(connection, QUERIES["first_position"])
        (first_to_scan, _), *_ = self._gaps.ranges
        if first is not None and first < min(first_to_scan, self.backlog.oldest_position or first_to_scan):
            self._start_again()

    def _start_again(self) -> None:
        self.backlog, self._gaps, self._writers = Backlog(), Gaps(), None
