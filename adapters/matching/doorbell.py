"""How an idle matcher waits for work.

One matcher is elected as the listener, and writers wake it. It wakes the others when it falls behind.

Committing a NOTIFY takes a server-wide lock, so a writer notifies only if it can't get the doorbell's shared
lock. The listener holds that lock exclusively while it sleeps, and can get it only once every writer that
skipped its NOTIFY has committed or rolled back. So the listener never sleeps through a write.
"""

import asyncio
import logging
from time import monotonic

from rowcast.adapters.postgres.database import Connection, fetch_value
from rowcast.adapters.postgres.queries import load_queries

logger = logging.getLogger(__name__)
QUERIES = load_queries("doorbell")
# The listener also looks this often without being woken, and the others stand for election.
TICK_SECONDS = 1.0
# How often the listener polls the inbox while it can't get the lock, and so can't sleep.
_AWAKE_POLL_SECONDS = 0.02
_ANNOUNCE_SECONDS = 0.25


class Doorbell:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._is_armed = False
        self._announce_at = 0.0
        self.is_elected = False

    async def wait(self) -> bool:
        """Waits for up to a second, and says whether to look at the inbox."""
        if not self.is_elected:
            return await self._stand_for_election() or await self._hear(TICK_SECONDS)
        if self._is_armed:
            await self._hear(TICK_SECONDS)
        else:
            # The caller looks at the inbox after this, and so sees the rows of every writer that didn't
            # notify.
            self._is_armed = await fetch_value(self._connection, QUERIES["try_to_sleep"])
            await asyncio.sleep(0 if self._is_armed else _AWAKE_POLL_SECONDS)
        return True

    async def stay_awake(self) -> None:
        """Spares writers from notifying, while the matcher polls."""
        if self._is_armed:
            self._is_armed = False
            await self._connection.execute(QUERIES["wake_up"])

    async def announce_backlog(self) -> None:
        if monotonic() >= self._announce_at:
            self._announce_at = monotonic() + _ANNOUNCE_SECONDS
            # This empties psycopg's list of unread notifications, which would grow during a long backlog.
            await self._hear(0)
            await self._connection.execute(QUERIES["announce_backlog"])

    async def _stand_for_election(self) -> bool:
        self.is_elected = bool(await fetch_value(self._connection, QUERIES["stand_for_election"]))
        if self.is_elected:
            logger.debug("Elected as the listener")
            await self._connection.execute(QUERIES["become_listener"])
        return self.is_elected

    async def _hear(self, seconds: float) -> bool:
        return bool([each async for each in self._connection.notifies(timeout=seconds, stop_after=1)])
