"""A dispatcher's side of the database. Every statement here fails once the lease has been revoked."""

import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime

import msgspec
import psycopg

from rowcast.adapters.delivering.recording import Report, save_report
from rowcast.adapters.postgres.change_feed import Change, decode_changes
from rowcast.adapters.postgres.database import Connection
from rowcast.adapters.postgres.event_rows import event_from, fetch_rows, public_event_from
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.postgres.sessions import open_session
from rowcast.core.delivery.attempts import DueDelivery
from rowcast.core.delivery.coalescing import decode_diffs, with_earlier_diffs
from rowcast.core.delivery.slots import ClaimRequest, SlotGrant, SlotRequest
from rowcast.core.delivery.subscribers import Subscriber
from rowcast.core.settings import Settings

QUERIES = load_queries("delivering")
# Other workers revoke a lease that has not been renewed for this long.
LEASE_SECONDS = 15
_decode_grants = msgspec.json.Decoder(list[SlotGrant]).decode


@dataclass(slots=True)
class Claimed:
    """What one subscriber's claim gave."""

    deliveries: list[DueDelivery] = field(default_factory=list)
    without_event: list[str] = field(default_factory=list)
    # This also counts the deliveries that were set aside or given up.
    row_count: int = 0
    last: tuple[datetime, str] | None = None
    # The seconds until more will have waited long enough for a batch, or for updates to merge with.
    next_in: float | None = None


def is_revocation(error: psycopg.Error) -> bool:
    return error.sqlstate == "RC002"


async def open_dispatcher_session(settings: Settings) -> Connection:
    return await open_session(settings, QUERIES["prepare_session"])


class Lease:
    def __init__(self, connection: Connection, dispatcher_id: int, snapshot: str) -> None:
        self.connection = connection
        self.id = dispatcher_id
        self.renewed_at = time.monotonic()
        self._feed_snapshot = snapshot

    @classmethod
    async def take(cls, connection: Connection) -> "Lease":
        ((dispatcher_id, snapshot),) = await (await connection.execute(QUERIES["take_lease"])).fetchall()
        return cls(connection, dispatcher_id, snapshot)

    async def end(self) -> None:
        """Frees whatever the dispatcher still has claimed, and its slots."""
        await self.connection.execute(QUERIES["end_lease"], {"dispatcher_id": self.id})

    async def renew(self, requests: Sequence[SlotRequest]) -> tuple[set[Change], list[SlotGrant]]:
        """Also reads the change feed, and asks for slots. The grants are no older than the changes."""
        asked_at = time.monotonic()
        parameters = {
            "dispatcher_id": self.id,
            "since": self._feed_snapshot,
            "requests": msgspec.json.encode(requests).decode(),
        }
        query = QUERIES["share_slots" if requests else "renew_lease"]
        ((snapshot, changes, grants, *_),) = await (
            await self.connection.execute(query, parameters)
        ).fetchall()
        self._feed_snapshot, self.renewed_at = snapshot, asked_at
        return decode_changes(changes), _decode_grants(grants)

    async def claim(self, requests: Sequence[ClaimRequest]) -> dict[str, Claimed]:
        parameters = {"dispatcher_id": self.id, "requests": msgspec.json.encode(requests).decode()}
        rows = await fetch_rows(self.connection, QUERIES["claim"], parameters)
        claims: dict[str, Claimed] = defaultdict(Claimed)
        for (
            subscriber_id,
            due_at,
            delivery_id,
            event_type,
            attempt,
            progress,
            key,
            limit,
            diffs,
            public_event,
            *event,
        ) in rows:
            claimed = claims[subscriber_id]
            claimed.row_count += 1
            if due_at is None:
                continue
            claimed.last = (due_at, delivery_id)
            if event[0] is None and public_event is None:
                claimed.without_event.append(delivery_id)
            else:
                logged = public_event_from(public_event) if public_event else event_from(event)
                due = DueDelivery(delivery_id, event_type, attempt, progress, logged, key, limit)
                if diffs:
                    due.event = with_earlier_diffs(due.event, decode_diffs(diffs))
                claimed.deliveries.append(due)
        if waiting := [request for request in requests if request.max_wait_ms or request.coalesce_ms]:
            parameters = {"requests": msgspec.json.encode(waiting).decode()}
            for subscriber_id, seconds in await fetch_rows(
                self.connection, QUERIES["next_claims"], parameters
            ):
                claims[subscriber_id].next_in = seconds
        return claims

    async def abandon(self, delivery_ids: list[str]) -> None:
        """Gives up those of these deliveries whose event is gone."""
        await self.connection.execute(QUERIES["abandon"], {"ids": delivery_ids})

    async def record(self, report: Report) -> None:
        await save_report(self.connection, self.id, report)

    async def find_locked(self, subscriber_ids: Collection[str]) -> list[str]:
        """Those of these subscribers whose state another transaction has locked."""
        cursor = await self.connection.execute(QUERIES["locked_states"], {"ids": list(subscriber_ids)})
        return [subscriber_id for (subscriber_id,) in await cursor.fetchall()]

    async def disable(self, subscriber: Subscriber, reason: str) -> None:
        parameters = {"id": subscriber.id, "revision": subscriber.revision, "reason": reason}
        await self.connection.execute(QUERIES["disable"], parameters)
