"""A dispatcher's couriers, kept from one delivery to the next until the change feed says otherwise."""

import logging
import time
from collections import OrderedDict
from dataclasses import dataclass

import msgspec

from rowcast.adapters.delivering.services import Services
from rowcast.adapters.delivering.target_kinds import BatchCourier, Courier, TargetKind, TargetKinds
from rowcast.core.delivery.attempts import DueDelivery, Outcome
from rowcast.core.delivery.retries import RetryPolicy
from rowcast.core.delivery.subscribers import Subscriber

logger = logging.getLogger(__name__)
MOST_COURIERS = 20_000
# Some fields change with time alone: a replaced secret stops signing after a day.
_LIFE_SECONDS = 60


@dataclass(slots=True)
class Setup:
    """All that is needed to make a subscriber's attempts."""

    subscriber: Subscriber
    courier: Courier
    policy: RetryPolicy
    has_endpoint: bool
    source_hash: int
    # The same courier, if the subscriber takes batches.
    batch_courier: BatchCourier | None = None
    expires_at: float = 0.0


@dataclass(frozen=True)
class _BrokenCourier:
    cause: str

    async def attempt(self, delivery: DueDelivery) -> Outcome:
        return Outcome("internal", error_detail=self.cause)


class CourierCache:
    def __init__(self, services: Services, kinds: TargetKinds) -> None:
        self._services = services
        self._kinds = kinds
        self._setups: OrderedDict[str, Setup] = OrderedDict()

    def get(self, subscriber_id: str, now: float) -> Setup | None:
        setup = self._setups.get(subscriber_id)
        return setup if setup and setup.expires_at > now else None

    def load(self, subscriber_id: str, subscriber_json: str) -> Setup:
        setup = self._setups.pop(subscriber_id, None)
        # A courier may have limits of its own in flight, so it is replaced only when its fields change.
        if setup is None or setup.source_hash != hash(subscriber_json):
            # The kind is read with the other fields, as an edit can change it.
            kind = self._kinds[msgspec.json.decode(subscriber_json, type=Subscriber).kind]
            subscriber, courier = self._open(subscriber_id, kind, subscriber_json)
            setup = Setup(
                subscriber,
                courier,
                RetryPolicy.of(subscriber, self._services.settings.retry_schedule),
                kind.has_endpoint,
                hash(subscriber_json),
                courier if subscriber.batch and isinstance(courier, BatchCourier) else None,
            )
        setup.expires_at = time.monotonic() + _LIFE_SECONDS
        self._setups[subscriber_id] = setup
        if len(self._setups) > MOST_COURIERS:
            self._setups.popitem(last=False)
        return setup

    def expire(self, subscriber_id: str) -> None:
        if setup := self._setups.get(subscriber_id):
            setup.expires_at = 0.0

    def expire_stores(self, store_ids: set[str | None]) -> None:
        """None stands for every store."""
        self._services.stores.forget(store_ids)
        for setup in self._setups.values():
            store = setup.subscriber.store
            if None in store_ids or (store and store.id in store_ids):
                setup.expires_at = 0.0

    def _open(self, subscriber_id: str, kind: TargetKind, subscriber_json: str) -> tuple[Subscriber, Courier]:
        try:
            subscriber = msgspec.json.decode(subscriber_json, type=kind.fields)
            return subscriber, kind.open_courier(subscriber, self._services)
        except Exception as error:
            # One subscriber's fault must not stop the others.
            logger.exception("A courier could not be opened", extra={"subscriber": subscriber_id})
            return msgspec.json.decode(subscriber_json, type=Subscriber), _BrokenCourier(type(error).__name__)
