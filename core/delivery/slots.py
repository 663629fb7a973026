"""What a dispatcher and the database tell each other about many subscribers at once.

A slot is the right to have one attempt in flight. A subscriber has `max_concurrency` of them.
"""

from datetime import datetime

import msgspec

from rowcast.core.delivery.endpoint_health import SavedHealth


class SlotRequest(msgspec.Struct, array_like=True, gc=False):
    subscriber_id: str
    wanted: int
    in_use: int
    # Whether to send the subscriber's fields with the grant.
    load: bool


class SlotGrant(msgspec.Struct, array_like=True, gc=False):
    subscriber_id: str
    granted: int
    # More than `granted` while attempts that were begun under an earlier grant are in flight.
    held: int
    # Whether only one dispatcher at a time can have slots for it.
    is_exclusive: bool
    # It rises whenever a person clears the subscriber's health.
    reset_count: int
    subscriber_json: str | None
    # None for a healthy subscriber with nothing to wait for.
    health: SavedHealth | None


class ClaimRequest(msgspec.Struct, gc=False, omit_defaults=True):
    subscriber_id: str
    after_due_at: datetime | None
    after_id: str
    size: int
    is_probe: bool
    # None unless the subscriber batches or coalesces.
    max_events: int | None = None
    max_wait_ms: int = 0
    coalesce_ms: int | None = None


class SubscriberReport(msgspec.Struct, gc=False, omit_defaults=True):
    """Its last attempt, if it made any, and whether the dispatcher gives up its slots."""

    subscriber_id: str
    last_at: float | None = None
    last_status: int | None = None
    last_error: str | None = None
    is_leaving: bool = False


class HealthReport(msgspec.Struct, gc=False):
    subscriber_id: str
    reset_count: int
    is_probing: bool
    health: SavedHealth
