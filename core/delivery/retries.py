"""When a failed delivery is tried again."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime

from rowcast.core.delivery.subscribers import RetryStrategy, Subscriber
from rowcast.core.events.event import LONGEST_HOLD

JITTER = 0.1
LONGEST_RETRY_AFTER = 3600.0
_EXPONENTIAL_START = (30, 120, 600, 1800)
# The longest delay. It is as long as a pending delivery may keep its event from being removed by retention.
_LONGEST_DELAY = LONGEST_HOLD.total_seconds()


@dataclass(frozen=True, slots=True)
class RetryPolicy:
    schedule: Sequence[float]
    attempts: int
    strategy: RetryStrategy = "schedule"
    longest_delay: float = _LONGEST_DELAY

    @classmethod
    def of(cls, subscriber: Subscriber, schedule: Sequence[float]) -> "RetryPolicy":
        cap = subscriber.retry_max_delay_ms
        attempts = len(schedule) + 1 if subscriber.retries is None else subscriber.retries
        return cls(
            schedule, attempts, subscriber.retry_strategy, _LONGEST_DELAY if cap is None else cap / 1000
        )

    def delay_after(self, attempt: int) -> float | None:
        """Seconds until the attempt after this one, which counts from 1. None if it was the last."""
        if attempt >= self.attempts:
            return None
        steps = self.schedule if self.strategy == "schedule" and self.schedule else _EXPONENTIAL_START
        delay = steps[min(attempt, len(steps)) - 1]
        if self.strategy == "exponential":
            delay *= 2 ** min(max(0, attempt - len(steps)), 32)
        return min(delay * (1 + random.random() * JITTER), self.longest_delay)


def retry_after_seconds(header: str, now: float) -> float:
    """The pause that a Retry-After header asks for, in seconds or as a date. Nonsense asks for none."""
    try:
        seconds = float(header)
    except ValueError:
        try:
            moment = parsedate_to_datetime(header)
        except (ValueError, OverflowError):
            return 0.0
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - now
    return min(seconds, LONGEST_RETRY_AFTER) if seconds > 0 else 0.0
