"""The seam between the engine and the kinds of target. The engine knows a kind only through it."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

from rowcast.adapters.delivering.services import Services
from rowcast.adapters.postgres.database import Connection
from rowcast.core.delivery.attempts import DueDelivery, Outcome
from rowcast.core.delivery.subscribers import Subscriber
from rowcast.core.events.event import LoggedEvent


class Courier(Protocol):
    """Makes one subscriber's attempts. The engine sees to limits, order, retries and the delivery log."""

    async def attempt(self, delivery: DueDelivery) -> Outcome:
        """Must end in bounded time. An exception counts as a failed attempt."""


@runtime_checkable
class BatchCourier(Courier, Protocol):
    """The courier of a kind that takes `batch`. The engine forms batches, and splits refused ones."""

    def size_in_batch(self, delivery: DueDelivery) -> int:
        """The bytes that it adds to a batch's body."""

    async def attempt_batch(self, deliveries: Sequence[DueDelivery]) -> Outcome:
        """As `attempt`, with one outcome for them all."""


@dataclass(frozen=True, kw_only=True)
class TargetKind:
    # The subclass of Subscriber that declares this kind's own fields.
    fields: type[Subscriber]
    # Takes an instance of `fields`. The courier is kept until the subscriber changes.
    open_courier: Callable[[Any, Services], Courier]
    # Whether failures say something about one endpoint, which is then probed and in the end disabled.
    has_endpoint: bool = False
    # The columns of `subscribers` that it uses and some other kind doesn't, each with the name of its field.
    columns: Mapping[str, str] = field(default_factory=dict)
    # Whether its subscriptions reach the team's own systems, so that only an operator may save one.
    needs_operator: bool = False
    # Raises InvalidInput for a subscription that can't be saved. It gets the new values, and all the columns.
    check_fields: Callable[[Mapping[str, Any], Mapping[str, Any]], None] = lambda new, columns: None
    # Raises InvalidInput for an address that was stored through SQL, which can't check it. It also gets
    # whether the subscription is public.
    check_address: Callable[[str, bool], object] | None = None
    # Called with each batch of events, once they are in the log.
    after_matching: Callable[[Connection, Sequence[LoggedEvent]], Awaitable[None]] | None = None
    # The only subscribers of this kind that this worker can serve. None stands for all.
    only: Collection[str] | None = None


TargetKinds = Mapping[str, TargetKind]


def can_serve(kinds: TargetKinds, kind_name: str, subscriber_id: str) -> bool:
    kind = kinds.get(kind_name)
    return kind is not None and (kind.only is None or subscriber_id in kind.only)
