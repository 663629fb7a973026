"""A run as one attempt sees it. All saving of a run's progress goes through this class."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace
from psycopg.types.json import Jsonb

from rowcast.adapters.postgres.database import Connection, Database, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.delivery.attempts import DueDelivery
from rowcast.core.encryption import Keyring
from rowcast.core.events.topics import EXACT_ONLY_TYPES
from rowcast.core.flows.progress import Progress, format_time
from rowcast.core.flows.subscribers import FlowSubscriber
from rowcast.core.flows.templates import Values

QUERIES = load_queries("runs")


class Overtaken(Exception):
    """The run has changed since it was read: it was woken or erased, or another worker has moved it on."""


class Run:
    def __init__(
        self, database: Database, subscriber: FlowSubscriber, delivery: DueDelivery, keyring: Keyring
    ) -> None:
        self.database = database
        self.id = delivery.id
        self.event = delivery.event
        self.values = Values(delivery.event)
        self.progress = Progress.decode(delivery.progress) if delivery.progress else Progress()
        # Whether the flow was paused when the run was last saved.
        self.is_paused = False
        self.progress.bearers = {
            index: keyring.decrypt(bearer, subscriber.id) for index, bearer in self.progress.bearers.items()
        }
        self._keyring = keyring
        self._read_version = self.progress.version
        self._subscriber = subscriber
        self._run_events: list[dict[str, Any]] = []

    @property
    def chain_id(self) -> str:
        return self.progress.chain_id or self.event.id

    def announce(self, verb: str, **details: object) -> None:
        """Queues the event `flow.run_<verb>`, which the next save records.

        A run that was started by such an event, or by `delivery.failed`, records none, as that could loop.
        """
        if self._subscriber.kind == "flow" and self.event.type not in EXACT_ONLY_TYPES:
            data = {
                "runId": self.id,
                "flowId": self._subscriber.id,
                "flowName": self._subscriber.name,
                "eventId": self.event.id,
                "eventType": self.event.type,
            }
            self._run_events.append({"type": f"flow.run_{verb}", "data": data | details})

    async def claim(self) -> None:
        """Call this before sending a mail or a request. It raises Overtaken if the run has changed.

        An earlier save in this attempt has made the same check, so then it does nothing.
        """
        if self.progress.version == self._read_version:
            await self.save()

    async def save(self) -> None:
        async with self.database.connection() as connection:
            await self._save(connection)

    async def finish_action(self) -> None:
        self._advance()
        await self.save()

    @asynccontextmanager
    async def finishing_action(self) -> AsyncIterator[Connection]:
        """A transaction that marks the action as finished. What is written in it happens exactly once."""
        self._advance()
        async with self.database.connection() as connection, connection.transaction():
            await self._save(connection)
            yield connection

    async def cancel(self, event_id: str) -> None:
        self.progress.cancelled_by = event_id
        await self.end()

    async def end(self) -> None:
        self._close()
        await self.save()

    def _advance(self) -> None:
        progress = self.progress
        progress.bearers.pop(str(progress.index), None)
        progress.settled_recipients.pop(str(progress.index), None)
        progress.finished.append(format_time(datetime.now(UTC)))
        progress.wait = progress.error = None
        if progress.has_ended:
            self._close()

    def _close(self) -> None:
        self.progress.actions, self.progress.bearers, self.progress.wait = [], {}, None
        self.progress.settled_recipients = {}
        self.announce("completed", cancelledBy=self.progress.cancelled_by)

    async def _save(self, connection: Connection) -> None:
        self.progress.version += 1
        self.progress.woken = False
        bearers = {
            index: self._keyring.encrypt(bearer, self._subscriber.id)
            for index, bearer in self.progress.bearers.items()
        }
        parameters = {
            "id": self.id,
            "read_version": self.progress.version - 1,
            "progress": Jsonb(replace(self.progress, bearers=bearers)),
            "depth": self.event.depth + 1,
            "run_events": Jsonb(self._run_events),
        }
        is_enabled = await fetch_value(connection, QUERIES["save"], parameters)
        if is_enabled is None:
            raise Overtaken
        self.is_paused = not is_enabled
        self._run_events = []
