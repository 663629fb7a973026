"""The dispatcher sends for many subscribers under one lease.

Its loop has three statements, each for all the subscribers that need it: record outcomes, share slots, and
claim due deliveries. The attempts themselves run beside the loop, in `runners`.
"""

import asyncio
import contextlib
import logging
import math
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from time import monotonic

import psycopg

from rowcast.adapters.delivering.courier_cache import CourierCache
from rowcast.adapters.delivering.lease import LEASE_SECONDS, Claimed, Lease
from rowcast.adapters.delivering.recording import Report
from rowcast.adapters.delivering.services import Services
from rowcast.adapters.delivering.target_kinds import TargetKinds
from rowcast.adapters.delivering.window import Window
from rowcast.adapters.delivering.windows import (
    MOST_QUEUED,
    SHORT_QUEUE,
    SWEEP_SECONDS,
    Windows,
)
from rowcast.adapters.postgres.change_feed import Change
from rowcast.core.delivery.attempts import AttemptRecord
from rowcast.core.delivery.endpoint_health import SavedHealth
from rowcast.core.delivery.slots import HealthReport, SlotGrant, SlotRequest
from rowcast.core.events.event import DEFAULT_STORE

logger = logging.getLogger(__name__)
# No attempt starts unless the change feed was read this recently. That bounds how long a pause or an erasure
# needs to take effect.
FRESH_SECONDS = 0.25
_BUSY_RENEWAL_SECONDS = 0.1
_IDLE_RENEWAL_SECONDS = 3.0
_SUBSCRIBERS_IN_A_STATEMENT = 1000
_DELIVERIES_IN_A_CLAIM = 4000
_LOCKED_SECONDS = 1.0
_LOCK_ERRORS = (psycopg.errors.LockNotAvailable, psycopg.errors.DeadlockDetected)


class Dispatcher:
    def __init__(self, services: Services, kinds: TargetKinds, lease: Lease) -> None:
        self.lease = lease
        self.windows = Windows(services.settings.disable_after)
        self.erasure_count = 0
        self._couriers = CourierCache(services, kinds)
        self._sweep_at = 0.0

    def wind_down(self) -> None:
        """Starts nothing more. Attempts in flight end and are recorded as usual."""
        self.windows.is_closing = True
        self.windows.runners.allow_until(0.0)
        now = monotonic()
        for window in self.windows.by_id.values():
            self.windows.review(window, now)
        self.windows.attention.set()

    async def step(self) -> None:
        windows = self.windows
        windows.attention.clear()
        if monotonic() >= self._sweep_at:
            self._sweep_at = monotonic() + SWEEP_SECONDS
            windows.sweep(monotonic())
        if windows.to_ask or monotonic() >= self._renew_at:
            await self._renew()
        if windows.to_claim:
            await self._claim()
        if monotonic() >= windows.report_at:
            await self._record()

    async def pause(self) -> None:
        """Sleeps until the next step is due, or a window needs something from the database."""
        windows = self.windows
        if not (windows.to_ask or windows.to_claim):
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(min(self._renew_at, windows.report_at) - monotonic()):
                    await windows.attention.wait()

    @property
    def _renew_at(self) -> float:
        return self.lease.renewed_at + (
            _BUSY_RENEWAL_SECONDS if self.windows.by_id else _IDLE_RENEWAL_SECONDS
        )

    def _take(self, listed: dict[Window, None], now: float) -> list[Window]:
        """Takes one statement's worth of windows off a list.

        One whose state is locked by another transaction is dropped here, and `_try_again` lists it later.
        """
        taken = list(islice(listed, _SUBSCRIBERS_IN_A_STATEMENT))
        for window in taken:
            del listed[window]
        by_id = self.windows.by_id
        return [w for w in taken if w.locked_until <= now and by_id.get(w.owner.id) is w]

    async def _renew(self) -> None:
        now = monotonic()
        asking = {window.owner.id: window for window in self._take(self.windows.to_ask, now)}
        requests = []
        for subscriber_id, window in asking.items():
            window.slots_wanted = window.slots_needed
            # The grant may be smaller than the last, so nothing more starts until it is known.
            window.slots = min(window.slots, window.in_flight)
            must_load = self._couriers.get(subscriber_id, now) is None
            requests.append(SlotRequest(subscriber_id, window.slots_wanted, window.in_flight, must_load))
        try:
            changes, grants = await self.lease.renew(requests)
        except _LOCK_ERRORS:
            await self._set_aside_locked(asking.values())
            changes, grants, asking = *await self.lease.renew([]), {}

        now = monotonic()
        self._apply_changes(changes, now)
        for grant in grants:
            self._apply_grant(asking.pop(grant.subscriber_id), grant, now)
        # There is no grant for a subscriber whose row has gone.
        for window in asking.values():
            window.give_back()
            window.has_backlog = False
            self.windows.report_soon(window)
        if not self.windows.is_closing:
            # Sending must go on even when the database takes longer than FRESH_SECONDS to answer.
            fresh_until = max(self.lease.renewed_at + FRESH_SECONDS, now + _BUSY_RENEWAL_SECONDS)
            self.windows.runners.allow_until(min(fresh_until, self.lease.renewed_at + LEASE_SECONDS * 2 / 3))

    def _apply_changes(self, changes: set[Change], now: float) -> None:
        by_id = self.windows.by_id
        edited = {change.subscriber_id for change in changes if change.subscriber_id}
        for subscriber_id in edited:
            self._couriers.expire(subscriber_id)
        if stores := {c.store_id for c in changes if c.kind == "sending" and not c.subscriber_id}:
            self._couriers.expire_stores(stores)
            edited.update(
                id
                for id, w in by_id.items()
                if None in stores or (w.owner.store_id or DEFAULT_STORE) in stores
            )
        for subscriber_id in edited & by_id.keys():
            window = by_id[subscriber_id]
            window.setup, window.slots, window.reason_to_disable = None, 0, None
            self.windows.to_ask[window] = None
        if any(change.kind == "erasure" for change in changes):
            self.erasure_count += 1
            for window in by_id.values():
                self.windows.put_back(window)
                self.windows.review(window, now)

    def _apply_grant(self, window: Window, grant: SlotGrant, now: float) -> None:
        if grant.subscriber_json:
            setup = self._couriers.load(window.owner.id, grant.subscriber_json)
        elif (cached := self._couriers.get(window.owner.id, now)) is not None:
            setup = cached
        else:
            window.slots_held = grant.held
            self.windows.to_ask[window] = None
            return
        window.take_grant(grant, setup, now)
        if not grant.granted and window.queue and window.is_exclusive:
            self.windows.put_back(window)
            window.must_wake_others = True
        if grant.granted < min(window.slots_wanted, setup.subscriber.max_concurrency):
            self.windows.ask_later(window)
        else:
            window.refusal_count = 0
        self.windows.review(window, now)

    async def _claim(self) -> None:
        now = monotonic()
        claiming = [window for window in self._take(self.windows.to_claim, now) if window.wants_claim(now)]
        if not claiming:
            return
        has_room = self.windows.queued_count < MOST_QUEUED
        most = _DELIVERIES_IN_A_CLAIM // len(claiming) if has_room else SHORT_QUEUE // 2
        requests, total = [], 0
        for window in claiming:
            # A batch is claimed whole, even beyond its share, so some may have to wait their turn.
            if total < 2 * _DELIVERIES_IN_A_CLAIM:
                requests.append(window.claim_request(most, now))
                total += requests[-1].size
            else:
                self.windows.to_claim[window] = None
        try:
            claims = await self.lease.claim(requests)
        except _LOCK_ERRORS:
            # What was not claimed is found again by the workers' regular search.
            return
        now = monotonic()
        for window, request in zip(claiming, requests, strict=False):
            claimed = claims.get(request.subscriber_id) or Claimed()
            window.take_claim(request, claimed)
            self.windows.count_taken(len(claimed.deliveries))
            if claimed.next_in is not None and not window.has_backlog:
                self.windows.wake_at(window, now + claimed.next_in, now)
            self.windows.review(window, now)
        if without_event := [id for claimed in claims.values() for id in claimed.without_event]:
            # They are given back as well, so any that are left will be found again.
            with contextlib.suppress(*_LOCK_ERRORS):
                await self.lease.abandon(without_event)

    async def _record(self) -> None:
        windows, now, report = self.windows, monotonic(), Report()
        reporting = self._take(windows.to_report, now)
        windows.report_at = now if windows.to_report else math.inf
        parts = [(window, *self._add_to_report(report, window, now)) for window in reporting]
        try:
            await self.lease.record(report)
        except BaseException as error:
            with_health = {health.subscriber_id for health in report.healths}
            for window in reporting:
                window.has_new_health |= window.owner.id in with_health
                windows.report_soon(window)
            if not isinstance(error, _LOCK_ERRORS):
                raise
            await self._set_aside_locked(reporting)
            return

        now = monotonic()
        for window, record_count, returned_count, has_left in parts:
            records = window.records[:record_count]
            del window.records[:record_count], window.returned_ids[:returned_count]
            _log_failures(window.owner.id, records)
            if window.reason_to_disable and window.setup:
                await self.lease.disable(window.setup.subscriber, window.reason_to_disable)
            if delays := [record.due_in for record in records if record.due_in is not None]:
                windows.wake_later(window.owner, delays)
            if has_left and window.is_idle and not (window.records or window.returned_ids):
                windows.close(window)
                continue
            # The end of an ordered delivery may have made the next one due.
            window.has_backlog |= window.is_ordered and bool(records)
            windows.review(window, now)

    def _add_to_report(self, report: Report, window: Window, now: float) -> tuple[int, int, bool]:
        """Gives how many records and returned ids it added, and whether the window is giving up its slots."""
        is_leaving = self.windows.should_leave(window, now) and not (window.is_ordered and window.records)
        if is_leaving:
            window.slots = window.slots_wanted = window.slots_held = 0
        report.add(window.owner.id, window.records, is_leaving=is_leaving)
        report.returned_ids += window.returned_ids
        if window.must_wake_others:
            window.must_wake_others = False
            report.to_wake.append(window.owner.id)
        if window.has_new_health:
            window.has_new_health = False
            saved = SavedHealth.of(window.health, now)
            report.healths.append(
                HealthReport(window.owner.id, window.reset_count, window.health.probing, saved)
            )
        return len(window.records), len(window.returned_ids), is_leaving

    async def _set_aside_locked(self, failed: Iterable[Window]) -> None:
        """Lets the others go on without the subscribers whose state some long transaction has locked."""
        by_id = {window.owner.id: window for window in failed}
        locked = set(await self.lease.find_locked(by_id))
        for subscriber_id, window in by_id.items():
            delay = _LOCKED_SECONDS if subscriber_id in locked else 0.0
            window.locked_until = monotonic() + delay
            asyncio.get_running_loop().call_later(delay, self._try_again, window)

    def _try_again(self, window: Window) -> None:
        window.locked_until = 0.0
        self.windows.to_ask[window] = None
        self.windows.report_soon(window)


def _log_failures(subscriber_id: str, records: Iterable[AttemptRecord]) -> None:
    if not (failures := [(record.error, record.status) for record in records if record.error]):
        return
    for (error, status), count in Counter(failures).items():
        fields = {"subscriber": subscriber_id, "error": error, "count": count}
        if status == "failed":
            logger.warning("Deliveries became dead letters", extra=fields)
        else:
            logger.info("Attempts failed and will be retried", extra=fields)
