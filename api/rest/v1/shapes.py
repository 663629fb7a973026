"""What the v1 webhook routes take and give."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType, field

from rowcast.api.operations.base.etags import Tagged
from rowcast.api.operations.base.inputs import Input, Limit, Name, Output, Timestamp
from rowcast.api.operations.base.positions import Cursor
from rowcast.api.operations.subscriptions.shapes import (
    BusTopic,
    Headers,
    Retries,
    RetryMaxDelay,
    Secret,
    TargetUrl,
    Timeout,
)
from rowcast.core.delivery.subscribers import RetryStrategy
from rowcast.core.routing.selectors import Filter
from rowcast.core.webhooks.subscribers import EnvelopeFormat

Events = Annotated[
    list[str],
    Meta(
        description="1 to 20 patterns. `record.<verb>` stands for that verb on any tracked table.",
        examples=[["record.updated"]],
    ),
]


class V1NewWebhook(Input):
    name: Name
    url: TargetUrl
    events: Events
    secret: Secret | None = None
    headers: Headers = field(default_factory=dict)
    filter: Filter | None = None
    retries: Retries = 5
    retry_strategy: RetryStrategy = "exponential"
    retry_max_delay_ms: RetryMaxDelay | None = None
    timeout_ms: Timeout = 10_000
    enabled: bool = True
    bus_topic: BusTopic | None = None


class V1WebhookChanges(Input):
    """Fields that are left out stay as they are."""

    name: Name | UnsetType = UNSET
    url: TargetUrl | UnsetType = UNSET
    events: Events | UnsetType = UNSET
    secret: Secret | UnsetType = UNSET
    headers: Headers | UnsetType = UNSET
    filter: Filter | UnsetType | None = UNSET
    retries: Retries | UnsetType | None = UNSET
    retry_strategy: RetryStrategy | UnsetType = UNSET
    retry_max_delay_ms: RetryMaxDelay | UnsetType | None = UNSET
    timeout_ms: Timeout | UnsetType = UNSET
    enabled: bool | UnsetType = UNSET
    bus_topic: BusTopic | UnsetType | None = UNSET


class V1Webhook(Tagged):
    """The secrets and header values are shown only with settings:write."""

    id: str
    name: str
    url: str
    events: list[str]
    headers: dict[str, str]
    filter: Filter | None
    retries: int | None
    retry_strategy: RetryStrategy
    retry_max_delay_ms: int | None
    timeout_ms: int
    enabled: bool
    disabled_reason: str | None
    bus_topic: str | None
    format: EnvelopeFormat
    created_at: Timestamp
    updated_at: Timestamp
    secret: str | UnsetType = UNSET
    standard_secret: str | UnsetType = UNSET


class V1WebhookList(Output):
    data: list[V1Webhook]


class V1DeliveryQuery(Input):
    status: Literal["pending", "delivered", "failed", "dead"] | None = None
    before: Cursor | None = None
    limit: Limit = 50


class V1Delivery(Output):
    id: str
    event_id: str
    event_type: str
    url: Annotated[str, Meta(description="The webhook's URL as it is now.")]
    status: Literal["pending", "delivered", "failed"]
    attempts: Annotated[int, Meta(description="Since it was made or last replayed.")]
    last_attempt_at: Timestamp | None
    last_response_status: int | None
    last_response_body: Annotated[str | None, Meta(description="The first 1 KB of a failed answer.")]
    last_duration_ms: int | None


class V1DeliveryList(Output):
    data: list[V1Delivery]
