"""A subscription, flow or function, as a worker needs it in order to deliver."""

from typing import Literal

import msgspec

from rowcast.core.events.event import Store

RetryStrategy = Literal["schedule", "exponential"]


class Batching(msgspec.Struct, frozen=True, rename="camel"):
    max_events: int
    max_wait_ms: int = 0


class Subscriber(msgspec.Struct, frozen=True):
    """The fields of `rowcast.subscriber_json` that all share. Each kind of target has a subclass."""

    id: str
    # The name of its kind of target.
    kind: str
    name: str
    enabled: bool
    revision: int
    # A stranger's subscription, which gets public events and nothing else.
    is_public: bool
    # None for a function that serves every store. For a subscription that does, it is `default`, whose named
    # secrets it uses.
    store: Store | None
    all_stores: bool
    ordered: bool
    max_concurrency: int
    rate_limit: float | None
    retries: int | None
    retry_strategy: RetryStrategy
    retry_max_delay_ms: int | None
    timeout_ms: int
    batch: Batching | None
    coalesce_ms: int | None

    def __repr__(self) -> str:
        # The subclasses hold secrets, which must not reach a log.
        return f"Subscriber({self.id})"
