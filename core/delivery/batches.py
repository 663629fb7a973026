"""Batches: which deliveries share a request, the request's id, and what its outcome means for each."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from hashlib import blake2b
from operator import attrgetter

from rowcast.core.delivery.attempts import AttemptRecord, DueDelivery, Outcome, record_attempt
from rowcast.core.delivery.retries import RetryPolicy

MOST_BATCH_BYTES = 1_000_000
# These answers may be about one event, or about the batch's size.
_SPLITTING_STATUSES = (400, 413, 422)
_event_id = attrgetter("event.id")


def in_lines(deliveries: Iterable[DueDelivery]) -> list[DueDelivery]:
    """Puts deliveries with the same ordering key together, oldest first, as `take_batch` needs them."""
    lines: dict[str, list[DueDelivery]] = {}
    for delivery in deliveries:
        lines.setdefault(delivery.ordering_key or delivery.id, []).append(delivery)
    return [delivery for line in lines.values() for delivery in sorted(line, key=_event_id)]


def take_batch(
    queue: deque[DueDelivery], max_events: int, size_of: Callable[[DueDelivery], int]
) -> tuple[list[DueDelivery], list[DueDelivery]]:
    """Takes a batch off the front of the queue, and gives it in the order of its events.

    Also takes, and gives second, those that must wait for its outcome: the rest of a line that didn't fit.
    """
    batch: list[DueDelivery] = []
    # An array is an opening bracket, and each member with a comma or the closing bracket.
    byte_count = 1
    while queue:
        delivery = queue[0]
        if delivery.batch_limit:
            max_events = min(max_events, delivery.batch_limit)
        if len(batch) >= max_events:
            break
        byte_count += size_of(delivery) + 1
        if batch and byte_count > MOST_BATCH_BYTES:
            break
        batch.append(queue.popleft())

    must_wait = []
    if key := batch[-1].ordering_key:
        # A line that doesn't fit behind others goes whole in the next batch.
        if queue and queue[0].ordering_key == key != batch[0].ordering_key:
            while batch[-1].ordering_key == key:
                queue.appendleft(batch.pop())
        else:
            while queue and queue[0].ordering_key == key:
                must_wait.append(queue.popleft())
    return sorted(batch, key=_event_id), must_wait


def batch_id(deliveries: Sequence[DueDelivery]) -> str:
    """The same only for the same deliveries. It starts with one's id, which leads to the delivery log."""
    ids = sorted(delivery.id for delivery in deliveries)
    return f"{ids[0]}_{blake2b(','.join(ids).encode(), digest_size=16).hexdigest()}"


def must_split(batch: Sequence[DueDelivery], outcome: Outcome) -> bool:
    """Whether one event may be at fault, so that the others should not spend an attempt."""
    is_suspect = (
        outcome.response_status in _SPLITTING_STATUSES or outcome.error == "internal" or outcome.final
    )
    return is_suspect and len(batch) > 1


def record_split(batch: Sequence[DueDelivery], started_at: float) -> list[AttemptRecord]:
    """The limit is stored with each delivery, so splitting goes on through holds, crashes and long gaps."""
    half = (len(batch) + 1) // 2
    return [
        AttemptRecord(each.id, "waiting", each.attempt + 1, started_at, 0, None, due_in=0, batch_limit=half)
        for each in batch
    ]


def record_batch(
    batch: Sequence[DueDelivery], outcome: Outcome, policy: RetryPolicy, started_at: float, ended_at: float
) -> list[AttemptRecord]:
    records = [record_attempt(delivery, outcome, policy, started_at, ended_at) for delivery in batch]
    if outcome.error:
        # With jitter of their own they would be retried in many small batches.
        delays: dict[int, float | None] = {}
        for record in records:
            record.due_in = delays.setdefault(record.attempt, record.due_in)
    return records
