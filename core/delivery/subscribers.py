"""A subscription, flow or function, as a worker needs it in order to deliver."""

from typing import Literal

import msgspec

from rowcast.core.events.event import Store

EnvelopeFormat = Literal["cloudevents", "changes"]
RetryStrategy = Literal["schedule", "exponential"]
TargetKind = Literal["webhook", "agent"]


class Subscriber(msgspec.Struct, frozen=True):
    """Decodes `rowcast.subscriber_json`."""

    id: str
    kind: Literal["subscription", "flow", "function"]
    name: str
    enabled: bool
    revision: int
    # None for a function that serves every store.
    store: Store | None
    target_kind: TargetKind | None
    url: str | None
    bearer: str | None
    format: EnvelopeFormat
    headers: dict[str, str]
    named_secrets: dict[str, str]
    secret: str
    # Set for as long as it still signs after a rotation.
    previous_secret: str | None
    actions: msgspec.Raw
    ordered: bool
    max_concurrency: int
    rate_limit: float | None
    retries: int | None
    retry_strategy: RetryStrategy
    retry_max_delay_ms: int | None
    timeout_ms: int

    @property
    def signing_secrets(self) -> list[str]:
        return [self.secret, self.previous_secret] if self.previous_secret else [self.secret]

    def __repr__(self) -> str:
        return f"Subscriber({self.id})"
