"""What the operations on deliveries give. The Python client imports these, so they need no database."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType

from rowcast.api.operations.base.inputs import Output, Timestamp
from rowcast.core.events.event import RawEvent
from rowcast.core.events.public import RawPublicEvent
from rowcast.core.flows.progress import ActionReport


class _OptionalFields(Output, kw_only=True):
    store_id: Annotated[str, Meta(description="With `allStores`, its event's store.")] | UnsetType = UNSET


class Delivery(_OptionalFields):
    id: str
    subscription_id: str | None
    flow_id: str | None
    event_id: str
    event_type: str
    attempt: int
    status: Literal["pending", "delivered", "failed"]
    next_attempt_at: Timestamp | None
    last_attempt_at: Timestamp | None
    response_status: int | None
    error: str | None
    created_at: Timestamp
    error_detail: str | None
    duration_ms: int | None
    response_body: Annotated[
        str | None,
        Meta(description="The first 1 KB of a failed answer, with `keepResponses` or the changes format."),
    ]
    replaced_by: Annotated[
        str | None, Meta(description="For a dead letter, the delivery that a replay made in its place.")
    ]
    merged_into: Annotated[
        str | None, Meta(description="With `coalesceMs`, the delivery that is sent in this one's place.")
    ]


class Attempt(Output):
    at: Timestamp
    response_status: int | None
    error: str | None
    duration_ms: int | None


class DeliveryWithAttempts(Delivery):
    attempts: Annotated[list[Attempt], Meta(description="Oldest first, those before a manual retry too.")]
    actions: Annotated[list[ActionReport] | None, Meta(description="For a run that has begun.")]


class DeliveryPage(Output):
    deliveries: list[Delivery]
    next_cursor: Annotated[str | None, Meta(description="The next `before`.")]


class Retried(Output):
    retried: int


class Replay(Output):
    id: str
    subscription_id: str
    since: str
    before: str | None
    only_missing: bool


class ReplayProgress(Output):
    done: Annotated[bool, Meta(description="All its deliveries are made. They may not have been sent yet.")]
    queued: Annotated[int, Meta(description="How many deliveries it has made so far.")]


class PingResult(Output):
    delivery: DeliveryWithAttempts
    event: RawEvent


class PublicPingResult(Output):
    delivery: DeliveryWithAttempts
    event: RawPublicEvent
