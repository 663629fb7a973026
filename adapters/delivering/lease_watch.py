"""Revokes the leases of dispatchers that have died or frozen, which frees their deliveries and slots."""

from datetime import datetime
from time import monotonic

from rowcast.adapters.delivering.lease import LEASE_SECONDS, QUERIES
from rowcast.adapters.postgres.database import Connection

# A step of the database's clock makes every lease look overdue. A living dispatcher renews its lease within
# this time, so only one that stays unchanged for so long is revoked.
CONFIRM_SECONDS = 4


class LeaseWatch:
    def __init__(self) -> None:
        self._first_seen: dict[tuple[int, datetime], float] = {}

    async def revoke_overdue(self, connection: Connection) -> None:
        cursor = await connection.execute(
            QUERIES["overdue_leases"], {"seconds": LEASE_SECONDS - CONFIRM_SECONDS}
        )
        now = monotonic()
        self._first_seen = {lease: self._first_seen.get(lease, now) for lease in await cursor.fetchall()}
        for (dispatcher_id, renewed_at), seen_at in self._first_seen.items():
            if now - seen_at >= CONFIRM_SECONDS:
                await connection.execute(
                    QUERIES["revoke_lease"], {"id": dispatcher_id, "renewed_at": renewed_at}
                )
