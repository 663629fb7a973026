"""Turns rows of the delivery log into what the API shows."""

from typing import Any

import msgspec

from rowcast.api.operations.subscriptions.delivery_shapes import Attempt, Delivery, DeliveryWithAttempts
from rowcast.core import exact_json
from rowcast.core.flows.progress import Progress, report_actions
from rowcast.core.flows.shapes import Action

Row = dict[str, Any]


def delivery_of(row: Row) -> Delivery:
    return Delivery(**_fields(row, _progress(row)))


def detailed_delivery_of(row: Row) -> DeliveryWithAttempts:
    attempts = msgspec.convert(row["earlier_attempts"] or [], list[Attempt])
    if row["last_attempt_at"]:
        attempts.append(
            Attempt(row["last_attempt_at"], row["response_status"], row["error"], row["duration_ms"])
        )
    progress = _progress(row)
    # Empty for a function, whose actions may hold row data, and for a deleted flow, whose URLs are erased.
    current = msgspec.convert(exact_json.decode(row["flow_actions"] or "[]"), list[Action])
    failed_with = row["error"] if row["status"] == "failed" else None
    return DeliveryWithAttempts(
        **_fields(row, progress),
        attempts=attempts,
        actions=report_actions(progress, failed_with) if row["progress"] else None,
        pinned_actions=progress.actions if current else None,
        flow_edited=bool(current) and progress.differs_from(current),
    )


def _progress(row: Row) -> Progress:
    return Progress.decode(row["progress"]) if row["progress"] else Progress()


def _fields(row: Row, progress: Progress) -> Row:
    known = row | {
        "cancelled_by": progress.cancelled_by,
        "waits_until": progress.wait.until if progress.wait and row["status"] == "pending" else None,
        "refused_count": sum(map(len, progress.refused_recipients.values())),
    }
    return {name: known[name] for name in Delivery.__struct_fields__}
