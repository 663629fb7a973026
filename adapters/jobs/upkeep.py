"""What every worker does once a second, so that a delivery is sent even if its notification is lost."""

import contextlib
from datetime import datetime, timedelta
from time import monotonic

import msgspec

from rowcast.adapters.delivering.deliver_job import DeliverJob
from rowcast.adapters.delivering.lease_watch import LeaseWatch
from rowcast.adapters.delivering.waking import DueSubscriber, find_due_subscribers
from rowcast.adapters.jobs.store_deleter import StoreDeleter
from rowcast.adapters.postgres.database import Connection, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.postgres.sessions import open_session
from rowcast.core.settings import Settings

QUERIES = load_queries("jobs")
TICK_SECONDS = 1.0
# The search visits every subscriber that has a pending delivery. With very many it is slow, so the pause
# after it grows with the time that it took.
_REST_FOR_A_SECOND_OF_SEARCHING = 50
_LONGEST_REST_SECONDS = 5
_decode_due = msgspec.json.Decoder(DueSubscriber).decode


async def open_upkeep_session(settings: Settings) -> Connection:
    return await open_session(settings, load_queries("delivering")["listen"])


class Upkeep:
    def __init__(self, connection: Connection, delivering: DeliverJob, deleter: StoreDeleter) -> None:
        self._deleter = deleter
        self._connection = connection
        self._delivering = delivering
        self._leases = LeaseWatch()
        self._clock: tuple[datetime, float] | None = None
        self._clock_steps: int | None = None

    async def run(self) -> None:
        """Runs until it is cancelled or loses its connection."""
        while True:
            await self.free_deliveries()
            await self._deleter.look(self._connection)
            began = monotonic()
            self._delivering.wake(
                await find_due_subscribers(self._connection, self._delivering.dispatcher_id)
            )
            rest = min((monotonic() - began) * _REST_FOR_A_SECOND_OF_SEARCHING, _LONGEST_REST_SECONDS)
            await self.hear_wake_ups(max(rest, TICK_SECONDS))

    async def hear_wake_ups(self, seconds: float) -> None:
        async for notification in self._connection.notifies(timeout=seconds):
            # Any role may notify on any channel.
            with contextlib.suppress(msgspec.DecodeError):
                self._delivering.wake([_decode_due(notification.payload)])

    async def free_deliveries(self) -> bool:
        """Frees deliveries that are stuck, and says whether any belonged to deleted subscribers.

        It corrects waits after the database's clock has stepped back, revokes dead workers' leases, and turns
        deleted subscribers' deliveries into dead letters.
        """
        await self._follow_clock()
        await self._leases.revoke_overdue(self._connection)
        return bool(await fetch_value(self._connection, QUERIES["abandon_orphans"]))

    async def _follow_clock(self) -> None:
        expected = self._clock and self._clock[0] + timedelta(seconds=monotonic() - self._clock[1])
        parameters = {"expected": expected, "known_steps": self._clock_steps}
        cursor = await self._connection.execute(QUERIES["follow_clock"], parameters)
        ((now, self._clock_steps),) = await cursor.fetchall()
        self._clock = (now, monotonic())
