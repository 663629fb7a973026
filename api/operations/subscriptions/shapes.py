"""What the operations on subscriptions take and give."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, UnsetType, field, to_builtins

from rowcast.api.operations.base.etags import Tagged
from rowcast.api.operations.base.inputs import Input, Name, Output, Timestamp
from rowcast.api.operations.subscriptions.batch_shapes import Batch, CoalesceMs, NewBatch
from rowcast.api.operations.subscriptions.request_shapes import (
    ClientCertificateChanges,
    DeleteOldKeys,
    NewClientCertificate,
    NewOAuth2,
    OAuth2Changes,
    Pem,
    Requests,
    ShownClientCertificate,
    ShownOAuth2,
)
from rowcast.core.delivery.endpoint_health import HeldReason
from rowcast.core.delivery.subscribers import RetryStrategy
from rowcast.core.errors import InvalidInput
from rowcast.core.routing.selectors import Filter, Topics
from rowcast.core.webhooks.request_rules import ContentType, RequestRule
from rowcast.core.webhooks.subscribers import EnvelopeFormat, WebhookKind

TargetUrl = Annotated[str, Meta(examples=["https://crm.example.com/hook"])]
Secret = Annotated[str, Meta(min_length=1, max_length=500, description="Decoded if it starts with `whsec_`.")]
Bearer = Annotated[str, Meta(min_length=1, max_length=4000, description="For agents. Never shown again.")]
Headers = Annotated[dict[str, str], Meta(description="A value may hold `{{secrets.NAME}}`.")]
BusTopic = Annotated[str, Meta(min_length=1, max_length=200)]
Concurrency = Annotated[int, Meta(ge=1, le=1000)]
RateLimit = Annotated[float, Meta(ge=0.001, le=1_000_000, description="Requests a second.")]
Retries = Annotated[int, Meta(ge=1, le=100, description="Attempts in all.")]
RetryMaxDelay = Annotated[int, Meta(ge=1, le=30 * 86_400_000)]
Timeout = Annotated[int, Meta(ge=1, le=60_000)]
KeepResponses = Annotated[
    bool, Meta(description="Keep the first 1 KB of failed answers, as `responseBody`. The default if public.")
]
Public = Annotated[bool, Meta(description="Gets public events and nothing else. Fixed at creation.")]
AllStores = Annotated[
    bool, Meta(description="For operators: gets every store's events, later ones' too. Fixed at creation.")
]
TargetKindName = Literal[WebhookKind, "kafka", "nats", "redis"]
ConnectionName = Annotated[
    str, Meta(max_length=100, description="For brokers: `main` names the setting ROWCAST_CONNECTION_MAIN.")
]
BrokerTopic = Annotated[
    str, Meta(max_length=500, description="For brokers. May hold `{{store}}`, `{{resource}}` and `{{type}}`.")
]
MaxLength = Annotated[
    int, Meta(ge=1, le=2**53, description="For Redis: the most entries that a stream keeps.")
]


class NewTarget(Input):
    # Empty for a broker.
    url: TargetUrl = ""
    kind: TargetKindName = "webhook"
    secret: Secret | None = None
    bearer: Bearer | None = None
    connection: ConnectionName | None = None
    topic: BrokerTopic | None = None
    max_length: MaxLength | None = None
    oauth2: NewOAuth2 | None = None
    client_certificate: NewClientCertificate | None = None
    ca_certificate: Pem | None = None


class _SubscriptionInput(Input):
    @classmethod
    def normalize(cls, given: Mapping[str, Any]) -> Mapping[str, Any]:
        """Accepts three other forms of input.

        They are null for a setting's default, `secret` outside the target, and a target sent back with its
        read-only fields.
        """
        fields = dict(given)
        defaults = to_builtins(NewSubscription(topics=[], target=NewTarget("")))
        for name in ("headers", "maxConcurrency", "retryStrategy", "timeoutMs", "contentType"):
            if fields.get(name, UNSET) is None:
                fields[name] = defaults[name]
        if not isinstance(target := fields.get("target", {}), Mapping):
            return fields
        target = {name: value for name, value in target.items() if name != "bearerSet"}
        if "secret" in target:
            target.pop("standardSecret", None)
        secret = fields.pop("secret", None)
        if secret is not None and target.setdefault("secret", secret) != secret:
            raise InvalidInput("secret and target.secret differ. Give only one.", field="secret")
        return fields | {"target": target} if target or "target" in fields else fields


class NewSubscription(_SubscriptionInput, kw_only=True):
    # By default the target's host.
    name: Name | None = None
    topics: Topics
    target: NewTarget
    filter: Filter | None = None
    enabled: bool = True
    format: EnvelopeFormat = "cloudevents"
    headers: Headers = field(default_factory=dict)
    ordered: bool = False
    max_concurrency: Concurrency = 32
    rate_limit: RateLimit | None = None
    retries: Retries | None = None
    retry_strategy: RetryStrategy = "schedule"
    retry_max_delay_ms: RetryMaxDelay | None = None
    timeout_ms: Timeout = 10_000
    batch: NewBatch | None = None
    coalesce_ms: CoalesceMs | None = None
    bus_topic: BusTopic | None = None
    keep_responses: KeepResponses | None = None
    requests: Requests | None = None
    delete_old_keys: DeleteOldKeys = False
    content_type: ContentType = "application/json"
    # By default true for a portal token, and otherwise false.
    public: Public | None = None
    all_stores: AllStores = False


class NamedSubscription(NewSubscription, kw_only=True):
    name: Name


class TargetChanges(Input):
    url: TargetUrl | UnsetType = UNSET
    kind: TargetKindName | UnsetType = UNSET
    secret: Secret | UnsetType = UNSET
    bearer: Bearer | UnsetType | None = UNSET
    connection: ConnectionName | UnsetType | None = UNSET
    topic: BrokerTopic | UnsetType | None = UNSET
    max_length: MaxLength | UnsetType | None = UNSET
    oauth2: OAuth2Changes | UnsetType | None = UNSET
    client_certificate: ClientCertificateChanges | UnsetType | None = UNSET
    ca_certificate: Pem | UnsetType | None = UNSET


class SubscriptionChanges(_SubscriptionInput):
    """Fields that are left out stay as they are."""

    name: Name | UnsetType = UNSET
    topics: Topics | UnsetType = UNSET
    target: TargetChanges | UnsetType = UNSET
    filter: Filter | UnsetType | None = UNSET
    enabled: bool | UnsetType = UNSET
    catch_up: (
        Annotated[bool, Meta(description="With `enabled: true`: also deliver what was missed.")] | UnsetType
    ) = UNSET
    format: EnvelopeFormat | UnsetType = UNSET
    headers: Headers | UnsetType = UNSET
    ordered: bool | UnsetType = UNSET
    max_concurrency: Concurrency | UnsetType = UNSET
    rate_limit: RateLimit | UnsetType | None = UNSET
    retries: Retries | UnsetType | None = UNSET
    retry_strategy: RetryStrategy | UnsetType = UNSET
    retry_max_delay_ms: RetryMaxDelay | UnsetType | None = UNSET
    timeout_ms: Timeout | UnsetType = UNSET
    batch: NewBatch | UnsetType | None = UNSET
    coalesce_ms: CoalesceMs | UnsetType | None = UNSET
    bus_topic: BusTopic | UnsetType | None = UNSET
    keep_responses: KeepResponses | UnsetType | None = UNSET
    requests: Requests | UnsetType | None = UNSET
    delete_old_keys: DeleteOldKeys | UnsetType = UNSET
    content_type: ContentType | UnsetType = UNSET
    public: Public | UnsetType = UNSET
    all_stores: AllStores | UnsetType = UNSET


class Rotation(Input):
    secret: Secret | None = None
    expire_old: Annotated[bool, Meta(description="End every replaced secret at once, as after a leak.")] = (
        False
    )


class Target(Output):
    """The secrets are shown only with settings:write, and `bearerSet` only for an agent."""

    kind: TargetKindName
    url: Annotated[str, Meta(description="Empty for a broker.")]
    bearer_set: bool | UnsetType = UNSET
    secret: str | UnsetType = UNSET
    standard_secret: str | UnsetType = UNSET
    connection: str | UnsetType = UNSET
    topic: str | UnsetType = UNSET
    max_length: int | UnsetType = UNSET
    oauth2: ShownOAuth2 | UnsetType = UNSET
    client_certificate: ShownClientCertificate | UnsetType = UNSET
    ca_certificate: str | UnsetType = UNSET


class Subscription(Tagged):
    id: str
    name: str
    topics: list[str]
    filter: Filter | None
    enabled: bool
    created_at: Timestamp
    updated_at: Timestamp
    last_delivery_at: Timestamp | None
    last_status: int | None
    failure_count: int
    disabled_reason: str | None
    target: Target
    format: EnvelopeFormat
    headers: dict[str, str]
    ordered: bool
    max_concurrency: int
    rate_limit: float | None
    retries: int | None
    retry_strategy: RetryStrategy
    retry_max_delay_ms: int | None
    timeout_ms: int
    bus_topic: str | None
    held_until: Annotated[Timestamp | None, Meta(description="Nothing is sent before this time.")]
    held_reason: Annotated[
        HeldReason | None,
        Meta(description="The endpoint asked for a wait, or it is failing and gets one probe at a time."),
    ]
    keep_responses: bool = False
    requests: list[RequestRule] | None = None
    delete_old_keys: bool = False
    content_type: ContentType = "application/json"
    batch: Batch | None = None
    coalesce_ms: int | None = None
    public: bool = False
    all_stores: bool = False
    from_portal: Annotated[bool, Meta(description="Made with a portal token.")] = False
    last_error: Annotated[str | None, Meta(description="The last attempt's `error`.")] = None


class SubscriptionList(Output):
    subscriptions: list[Subscription]
