"""One attempt at a delivery: what goes in, what comes out, and what is written down."""

from datetime import datetime
from typing import Literal

import msgspec

from rowcast.core.delivery.retries import RetryPolicy
from rowcast.core.events.event import LoggedEvent


class DueDelivery(msgspec.Struct, gc=False):
    id: str
    # The type that it is delivered under, which is `record.<verb>` where the v1 routes ask for that.
    event_type: str
    # Attempts made so far.
    attempt: int
    # JSON that a run has saved in `pending_deliveries.progress`.
    progress: str | None
    event: LoggedEvent
    # Deliveries with the same key may share a request, but must not be in two at once.
    ordering_key: str | None = None
    # The largest batch that it may join.
    batch_limit: int | None = None


class Outcome(msgspec.Struct, gc=False):
    """How an attempt ended. No error means success."""

    error: str | None = None
    response_status: int | None = None
    response_body: str | None = None
    retry_after: str | None = None
    error_detail: str | None = None
    # A failure that no retry can mend.
    final: bool = False
    # The delivery goes on after this many seconds, and no attempt is spent.
    wait_seconds: float | None = None


class AttemptRecord(msgspec.Struct, gc=False, omit_defaults=True):
    """An entry for `rowcast.record_outcomes`."""

    id: str
    status: Literal["delivered", "pending", "failed", "waiting"]
    attempt: int
    started_at: float
    duration_ms: int
    response_status: int | None
    lag_ms: int | None = None
    due_in: float | None = None
    error: str | None = None
    error_detail: str | None = None
    response_body: str | None = None
    batch_limit: int | None = None


def record_attempt(
    delivery: DueDelivery, outcome: Outcome, policy: RetryPolicy, started_at: float, ended_at: float
) -> AttemptRecord:
    duration_ms = int((ended_at - started_at) * 1000)
    record = AttemptRecord(
        delivery.id, "delivered", delivery.attempt + 1, started_at, duration_ms, outcome.response_status
    )
    if outcome.wait_seconds is not None:
        record.status, record.due_in = "waiting", outcome.wait_seconds
    elif outcome.error is None and delivery.progress is not None:
        # A run that was resumed may have slept for days on purpose.
        record.lag_ms = 0
    elif outcome.error is None:
        record.lag_ms = int(
            (ended_at - datetime.fromisoformat(delivery.event.occurred_at).timestamp()) * 1000
        )
    else:
        record.due_in = None if outcome.final else policy.delay_after(record.attempt)
        record.status = "failed" if record.due_in is None else "pending"
        record.error = outcome.error
        record.error_detail = _storable(outcome.error_detail)
        record.response_body = _storable(outcome.response_body)
    return record


def _storable(text: str | None) -> str | None:
    """Postgres refuses NUL and lone surrogates, and one refused record would lose its whole batch."""
    return text and text.replace("\0", "\ufffd").encode(errors="replace").decode()
