"""What a run of failures says about an endpoint: when to slow down to probes, and when to give up."""

import msgspec

from rowcast.core.delivery.attempts import Outcome
from rowcast.core.delivery.retries import retry_after_seconds

EVENTS_IN_AN_OUTAGE = 5
FAILURES_TO_DISABLE = 20
LONGEST_PROBE_INTERVAL = 60


class EndpointHealth(msgspec.Struct):
    """Times are Unix seconds on this machine's clock."""

    failure_count: int = 0
    failing_since: float | None = None
    outage_events: list[str] = []
    probe_count: int = 0
    resume_at: float = 0.0

    @property
    def probing(self) -> bool:
        return len(self.outage_events) >= EVENTS_IN_AN_OUTAGE

    def note(self, event_id: str, outcome: Outcome, now: float, *, was_probe: bool) -> None:
        if outcome.error is None:
            self.failure_count, self.failing_since = 0, None
        else:
            self.failure_count += 1
            self.failing_since = self.failing_since or now

        status = outcome.response_status
        if outcome.error in ("timeout", "network") or (status is not None and status >= 500):
            self._note_outage(event_id, now, was_probe)
        elif self.outage_events:
            if self.probing and self.resume_at - now <= self._probe_interval:
                self.resume_at = now
            self.outage_events, self.probe_count = [], 0

        if outcome.retry_after and status in (429, 503):
            self.resume_at = max(self.resume_at, now + retry_after_seconds(outcome.retry_after, now))

    def reason_to_disable(self, outcome: Outcome, now: float, disable_after: float) -> str | None:
        """Call after `note`, with the same outcome."""
        last = outcome.response_status or outcome.error
        if outcome.response_status == 410:
            return f"The endpoint answered 410 Gone. Failures in a row: {self.failure_count}."
        if self.failure_count >= FAILURES_TO_DISABLE and now - (self.failing_since or now) >= disable_after:
            return f"{self.failure_count} failures in a row; last status: {last}."
        return None

    @property
    def _probe_interval(self) -> int:
        return min(1 << min(self.probe_count, 6), LONGEST_PROBE_INTERVAL)

    def _note_outage(self, event_id: str, now: float, was_probe: bool) -> None:
        if not self.probing and event_id not in self.outage_events:
            self.outage_events.append(event_id)
        if self.probing:
            # Requests that were in flight when the outage was noticed don't stretch the interval.
            self.probe_count += was_probe
            self.resume_at = max(self.resume_at, now + self._probe_interval)


class SavedHealth(msgspec.Struct):
    """Health as the database keeps it. The pause is relative, as workers' clocks may differ from its own."""

    failure_count: int
    failing_since: float | None
    outage_events: list[str]
    probe_count: int
    resume_in: float

    @classmethod
    def of(cls, health: EndpointHealth, now: float) -> "SavedHealth":
        resume_in = max(0.0, health.resume_at - now)
        return cls(
            health.failure_count, health.failing_since, health.outage_events, health.probe_count, resume_in
        )

    def restore(self, now: float) -> EndpointHealth:
        return EndpointHealth(
            self.failure_count, self.failing_since, self.outage_events, self.probe_count, now + self.resume_in
        )
