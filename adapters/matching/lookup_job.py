"""Makes the public events that wait in the lookup queue. It runs beside the matcher, on the pool."""

import asyncio
import contextlib
import logging
from collections.abc import Mapping
from time import monotonic

import msgspec
import psycopg

from rowcast.adapters.delivering.deliver_job import DeliverJob
from rowcast.adapters.delivering.target_kinds import TargetKinds
from rowcast.adapters.delivering.waking import wake_subscribers
from rowcast.adapters.matching.lookups import Turn, claim_turns, look_up
from rowcast.adapters.matching.matcher import add_deliveries
from rowcast.adapters.matching.public_log import append_public_events
from rowcast.adapters.matching.route_cache import RouteCache
from rowcast.adapters.postgres.database import Connection, Database, fetch_value, indexed_transaction
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.events.ids import fresh_ids, rising_ids
from rowcast.core.exposures.pacing import QUICK, SLOW, STALLED, Tier
from rowcast.core.exposures.rules import ExposureRules
from rowcast.core.routing.public_plan import PublicPlan

logger = logging.getLogger(__name__)
QUERIES = load_queries("public_matching")
_MOST_STALLED_AT_ONCE = 2
_BACKPRESSURE_POLL_SECONDS = 0.02
_LONGEST_BACKPRESSURE_SECONDS = 0.5
_REST_AFTER_AN_ERROR_SECONDS = 1


class _CommitInDoubt(psycopg.OperationalError):
    """Deliveries may have been committed as this worker's without reaching its dispatcher.

    It ends the engine, as a lost database does. That ends the lease, which frees them.
    """


class LookupJob:
    def __init__(
        self, database: Database, kinds: TargetKinds, delivering: DeliverJob, *, is_draining: bool
    ) -> None:
        self._database = database
        self._delivering = delivering
        self._routes = RouteCache(kinds, only_public=True)
        self._routes_are_in_use = asyncio.Lock()
        self._has_work = {tier.name: asyncio.Event() for tier in (QUICK, SLOW, STALLED)}
        self._running = 0
        self._is_draining = is_draining
        # A drain tries a failing store once, or lookups that time out could keep it going for ever.
        self._given_up: set[str] = set()

    def wake(self) -> None:
        self._has_work[QUICK.name].set()

    @property
    def is_busy(self) -> bool:
        return bool(self._running) or any(has_work.is_set() for has_work in self._has_work.values())

    async def run(self) -> None:
        """Runs until it is cancelled."""
        # A stalled lookup keeps its connection for as long as it takes, so these get only a part of the pool.
        stalled = [STALLED] * max(1, min(_MOST_STALLED_AT_ONCE, self._database.max_size // 4))
        tasks = [asyncio.create_task(self._serve(tier)) for tier in (QUICK, SLOW, *stalled)]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _serve(self, tier: Tier) -> None:
        has_work = self._has_work[tier.name]
        while await has_work.wait():
            has_work.clear()
            self._running += 1
            try:
                await self._let_sending_catch_up()
                await self._step(tier)
            except _CommitInDoubt:
                raise
            except psycopg.Error as error:
                # Matching and delivering must go on, whatever happens to a lookup's connection.
                logger.warning("Could not make public events (%s)", type(error).__name__)
                await asyncio.sleep(_REST_AFTER_AN_ERROR_SECONDS)
            finally:
                self._running -= 1

    async def _let_sending_catch_up(self) -> None:
        deadline = monotonic() + _LONGEST_BACKPRESSURE_SECONDS
        excess = self._delivering.excess_queued
        while excess > 0 and monotonic() < deadline:
            await asyncio.sleep(_BACKPRESSURE_POLL_SECONDS)
            before, excess = excess, self._delivering.excess_queued
            if excess == before:
                return

    async def _step(self, tier: Tier) -> None:
        turns: list[Turn] = []
        try:
            async with self._database.connection() as connection:
                turns = await claim_turns(connection, tier)
                if turns and tier is not QUICK:
                    await self._wake_due_tiers(connection)
                if turns:
                    await self._make_events(connection, tier, turns)
                    turns = []
                await self._wake_due_tiers(connection)
        except asyncio.CancelledError:
            await self._give_back(turns)
            raise

    async def _make_events(self, connection: Connection, tier: Tier, turns: list[Turn]) -> None:
        async with self._routes_are_in_use:
            await self._routes.read_changes(connection)
            # A store that fails may be waiting for a repair, which the change feed doesn't report.
            exposures = await self._routes.exposures(connection, afresh=tier is not QUICK)
        if tier is not QUICK and turns[0].step.store_id in self._given_up:
            turns[0].step.postpone()
        else:
            await look_up(connection, tier, turns, exposures.rules)
        if self._is_draining:
            self._given_up.update(turn.step.store_id for turn in turns if turn.step.wait_seconds)
        try:
            await self._publish(connection, turns, exposures.rules)
        except psycopg.Error as error:
            if connection.closed:
                raise _CommitInDoubt from error
            raise

    async def _wake_due_tiers(self, connection: Connection) -> None:
        async with indexed_transaction(connection):
            due = await fetch_value(connection, QUERIES["due_tiers"], {"tiers": list(self._has_work)})
        for name in due:
            self._has_work[name].set()

    async def _publish(
        self, connection: Connection, turns: list[Turn], used: Mapping[str, ExposureRules]
    ) -> None:
        """Moves the completed events into the log and adds their deliveries, in one transaction."""
        routes = self._routes
        if sum(turn.step.count for turn in turns) > QUICK.most_events / 2:
            await self._delivering.get_ready()
        async with self._routes_are_in_use, indexed_transaction(connection):
            await connection.execute(load_queries("matching")["lock_log"])
            head = await routes.read_changes(connection)
            if (await routes.exposures(connection)).rules != used:
                # An edit during the lookups may have hidden one of their fields, so they are done again.
                for turn in turns:
                    turn.step.count = 0
            steps = msgspec.json.encode([turn.step for turn in turns]).decode()
            taken = set(await fetch_value(connection, QUERIES["finish_lookups"], {"steps": steps}))
            await routes.load(connection, taken, head.last_id)

            plan = PublicPlan(rising_ids(head.last_id, head.now), fresh_ids(head.now), routes.stores)
            deliveries = [
                delivery
                for turn in turns
                if turn.step.store_id in taken
                for draft in turn.drafts
                for delivery in plan.publish(used[draft.type], draft)
            ]
            handover = self._delivering.plan_handover(deliveries)
            await append_public_events(connection, plan.published)
            await add_deliveries(connection, deliveries)
            await wake_subscribers(connection, handover.left_over)
            await routes.disable_rejected(connection)
        handover.complete()

    async def _give_back(self, turns: list[Turn]) -> None:
        """Lets another worker go on at once, and not only when the claims have run out."""
        if turns:
            with contextlib.suppress(psycopg.Error, TimeoutError):
                async with asyncio.timeout(1), self._database.connection() as connection:
                    store_ids = [turn.step.store_id for turn in turns]
                    await connection.execute(QUERIES["give_back"], {"store_ids": store_ids})
