"""What the operations on deliveries give. The Python client imports these, so they need no database."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType

from rowcast.api.operations.base.inputs import Output, Timestamp
from rowcast.core.events.event import ShownEvent
from rowcast.core.events.public import RawPublicEvent
from rowcast.core.flows.progress import ActionReport
from rowcast.core.flows.shapes import Action


class _OptionalFields(Output, kw_only=True):
    store_id: Annotated[str, Meta(description="With `allStores`, its event's store.")] | UnsetType = UNSET
    test: (
        Annotated[bool, Meta(description="Present for a public test event, with events:read.")] | UnsetType
    ) = UNSET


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
    dismissed_at: Annotated[Timestamp | None, Meta(description="When a dead letter was put aside.")]
    resource: Annotated[str | None, Meta(description="Its event's. Null without events:read, or the event.")]
    resource_id: str | None
    cancelled_by: Annotated[str | None, Meta(description="The event that cancelled a run.")]
    waits_until: Annotated[Timestamp | None, Meta(description="The end of the wait that a run is in.")]
    refused_count: Annotated[int, Meta(description="How many recipients of a run's mails were refused.")]


class Attempt(Output):
    at: Timestamp
    response_status: int | None
    error: str | None
    duration_ms: int | None


class DeliveryWithAttempts(Delivery):
    attempts: Annotated[list[Attempt], Meta(description="Oldest first, those before a manual retry too.")]
    actions: Annotated[list[ActionReport] | None, Meta(description="For a run that has begun.")]
    pinned_actions: Annotated[
        list[Action] | None, Meta(description="An unfinished run's own copy of its flow's actions.")
    ]
    flow_edited: Annotated[bool, Meta(description="The flow's actions now differ from `pinnedActions`.")]


class DeliveryPage(Output):
    deliveries: list[Delivery]
    next_cursor: Annotated[str | None, Meta(description="The next `before`.")]


class Retried(Output):
    retried: int


class Dismissed(Output):
    dismissed: int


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
    event: ShownEvent


class PublicPingResult(Output):
    delivery: DeliveryWithAttempts
    event: RawPublicEvent
