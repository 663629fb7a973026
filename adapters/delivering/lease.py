"""A deliver job's side of the database: its lease on one subscriber, what it takes, and what it reports."""

import time
import uuid
from collections.abc import Collection, Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any

import msgspec

from rowcast.adapters.postgres.database import Connection, Database, fetch_one, speaks_unicode
from rowcast.adapters.postgres.event_rows import event_from, fetch_rows
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.delivery.attempts import AttemptRecord, DueDelivery
from rowcast.core.delivery.endpoint_health import SavedHealth
from rowcast.core.delivery.subscribers import Subscriber

QUERIES = load_queries("delivering")
LEASE_SECONDS = 15
# Nothing is started this close to the lease's end.
_MARGIN_SECONDS = 5
# Deliveries can fall due behind the cursor, so it goes back to the start this often.
_CURSOR_SECONDS = 1


class Report(msgspec.Struct):
    subscriber: str
    saved_health: str
    resets: int
    # Seconds until the earliest pending delivery is due. Negative if it already is.
    due_in: float | None


async def wake_subscribers(connection: Connection, ids: Collection[str]) -> None:
    if ids:
        await connection.execute(QUERIES["wake"], {"ids": list(ids)})


def encode_records(connection: Connection, records: Sequence[AttemptRecord]) -> str:
    """The `outcomes` of `rowcast.record_outcomes`."""
    # Most are successes, and Postgres reads a list for each column several times faster than objects.
    delivered = [record for record in records if record.status == "delivered"]
    outcomes: dict[str, object] = {
        "ids": ",".join([record.id for record in delivered]),
        "others": [record for record in records if record.status != "delivered"],
    }
    for column in ("attempt", "started_at", "duration_ms", "response_status", "lag_ms"):
        outcomes[column] = msgspec.json.encode(list(map(attrgetter(column), delivered))).decode()[1:-1]
    text = msgspec.json.encode(outcomes).decode()
    # An answer's text that the database can't hold would fail the whole batch.
    return text if speaks_unicode(connection) else text.encode("ascii", "replace").decode()


class Lease:
    def __init__(self, database: Database, subscriber_id: str) -> None:
        self._database = database
        self._keys = {"subscriber_id": subscriber_id, "lease": uuid.uuid4(), "lease_seconds": LEASE_SECONDS}
        self._cursor: tuple[datetime | None, str] = (None, "")
        self._rewind_at = 0.0
        self._safe_until = 0.0

    @property
    def is_safe(self) -> bool:
        """False once another job may soon be serving the subscriber, as after this process was frozen."""
        return time.time() < self._safe_until

    async def release(self) -> None:
        async with self._database.connection() as connection:
            await connection.execute(QUERIES["release_lease"], self._keys)
            # A nudge that came since the last look went to this job, so look once more.
            await wake_subscribers(connection, [str(self._keys["subscriber_id"])])

    async def report(
        self, records: Sequence[AttemptRecord], resets: int | None, health: SavedHealth | None
    ) -> Report | None:
        """The first, with no `resets`, takes the lease. None if another job has it."""
        asked_at = time.time()
        parameters = {
            **self._keys,
            "resets": resets,
            "in_backlog": self._cursor[0] is not None,
            "health": health and msgspec.json.encode(health).decode(),
        }
        async with self._database.connection() as connection:
            parameters["outcomes"] = encode_records(connection, records) if records else None
            report = await fetch_one(connection, Report, QUERIES["report_progress"], parameters)
        self._safe_until = asked_at + LEASE_SECONDS - _MARGIN_SECONDS if report else 0.0
        return report

    async def disable(self, subscriber: Subscriber, reason: str) -> None:
        matching = load_queries("matching")
        parameters = {
            "id": subscriber.id,
            "revision": subscriber.revision,
            "reason": reason,
            "missed_after": None,
        }
        async with self._database.connection() as connection, connection.transaction():
            await connection.execute(matching["act_as_system"])
            await connection.execute(matching["disable_subscriber"], parameters)

    def rewind(self) -> None:
        self._cursor, self._rewind_at = (None, ""), time.monotonic() + _CURSOR_SECONDS

    async def take_due(self, limit: int, in_hand: Collection[str]) -> tuple[list[DueDelivery], bool]:
        """Due deliveries other than those in hand, and whether more may be due already."""
        if time.monotonic() > self._rewind_at:
            self.rewind()
        after_due_at, after_id = self._cursor
        parameters = {
            "after_due_at": after_due_at,
            "after_id": after_id,
            "in_hand": ",".join(in_hand),
            "limit": limit,
        }
        rows = await self._fetch(QUERIES["take_due"], parameters)
        # In a backlog, the cursor steps over the dead index entries of what has been delivered.
        due = [row for row in rows if row[4]]
        self._cursor = (due[-1][4], due[-1][0]) if len(due) == limit else (None, "")
        return await self._deliveries(due), len(rows) == limit or after_due_at is not None

    async def take_probe(self) -> list[DueDelivery]:
        return await self._deliveries(await self._fetch(QUERIES["take_probe"], {}))

    async def _fetch(self, query: bytes, parameters: dict[str, Any]) -> list[tuple[Any, ...]]:
        async with self._database.connection() as connection:
            return await fetch_rows(connection, query, {**self._keys, **parameters})

    async def _deliveries(self, rows: list[tuple[Any, ...]]) -> list[DueDelivery]:
        if without_event := [row[0] for row in rows if row[5] is None]:
            await self._fetch(QUERIES["abandon"], {"ids": without_event})
            self.rewind()
        return [DueDelivery(row[0], row[1], row[2], row[3], event_from(row[5:])) for row in rows if row[5]]
