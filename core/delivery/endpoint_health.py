"""What a run of failures says about an endpoint: when to slow down to probes, and when to give up."""

import time
from typing import Literal

import msgspec

from rowcast.core.delivery.attempts import Outcome
from rowcast.core.delivery.retries import retry_after_seconds

EVENTS_IN_AN_OUTAGE = 5
FAILURES_TO_DISABLE = 20
LONGEST_PROBE_INTERVAL = 60

HeldReason = Literal["retry_after", "probing"]


class EndpointHealth(msgspec.Struct):
    """Times are seconds on this process's monotonic clock, so a step of the wall clock changes no wait."""

    failure_count: int = 0
    failing_since: float | None = None
    outage_events: list[str] = []
    probe_count: int = 0
    # Nothing is sent before this time, for the reason given.
    resume_at: float = 0.0
    held_reason: HeldReason | None = None
    # The earliest start that the rate limit allows.
    next_start_at: float = 0.0

    @property
    def probing(self) -> bool:
        return len(self.outage_events) >= EVENTS_IN_AN_OUTAGE

    def note(self, event_id: str, outcome: Outcome, now: float, *, was_probe: bool) -> None:
        if outcome.error == "template":
            # Nothing was sent, so nothing was learnt of the endpoint.
            return
        if outcome.error is None:
            self.failure_count, self.failing_since = 0, None
        else:
            self.failure_count += 1
            self.failing_since = self.failing_since or now

        status = outcome.response_status
        if outcome.error in ("timeout", "network", "oauth") or (status is not None and status >= 500):
            self._note_outage(event_id, now, was_probe)
        else:
            if self.held_reason == "probing":
                self.resume_at, self.held_reason = now, None
            self.outage_events, self.probe_count = [], 0

        if outcome.retry_after and status in (429, 503):
            self.hold(now + retry_after_seconds(outcome.retry_after, time.time()), "retry_after")

    def reason_to_disable(self, outcome: Outcome, now: float, disable_after: float) -> str | None:
        """Call after `note`, with the same outcome."""
        last = outcome.response_status or outcome.error
        if outcome.response_status == 410:
            return f"The endpoint answered 410 Gone. Failures in a row: {self.failure_count}."
        if self.failure_count >= FAILURES_TO_DISABLE and now - (self.failing_since or now) >= disable_after:
            return f"{self.failure_count} failures in a row; last status: {last}."
        return None

    def hold(self, until: float, reason: HeldReason) -> None:
        if until > self.resume_at:
            self.resume_at, self.held_reason = until, reason

    def _note_outage(self, event_id: str, now: float, was_probe: bool) -> None:
        if not self.probing and event_id not in self.outage_events:
            self.outage_events.append(event_id)
        if self.probing:
            # Requests that were in flight when the outage was noticed don't stretch the interval.
            self.probe_count += was_probe
            self.hold(now + min(1 << min(self.probe_count, 6), LONGEST_PROBE_INTERVAL), "probing")


class SavedHealth(msgspec.Struct):
    """Health on its way to or from the database. Its times are spans, as the two sides' clocks differ."""

    failure_count: int
    failing_for: float | None
    outage_events: list[str]
    probe_count: int
    held_reason: HeldReason | None
    resume_in: float
    next_start_in: float

    @classmethod
    def of(cls, health: EndpointHealth, now: float) -> "SavedHealth":
        return cls(
            health.failure_count,
            None if health.failing_since is None else now - health.failing_since,
            list(health.outage_events),
            health.probe_count,
            health.held_reason,
            max(0.0, health.resume_at - now),
            max(0.0, health.next_start_at - now),
        )

    def restore(self, now: float) -> EndpointHealth:
        return EndpointHealth(
            self.failure_count,
            None if self.failing_for is None else now - self.failing_for,
            self.outage_events,
            self.probe_count,
            now + self.resume_in,
            self.held_reason if self.resume_in else None,
            now + self.next_start_in,
        )
