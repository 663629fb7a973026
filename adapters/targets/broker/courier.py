"""Publishes a subscription's deliveries to a broker."""

import logging

import msgspec

from rowcast.adapters.delivering.services import Services
from rowcast.adapters.delivering.store_directory import WAIT_FOR_STORE
from rowcast.adapters.targets.broker.publishing import Broker, Message, Publisher, PublishFailed
from rowcast.core.brokers.subscribers import BrokerSubscriber
from rowcast.core.brokers.topics import TopicTemplate
from rowcast.core.delivery.attempts import DueDelivery, Outcome
from rowcast.core.errors import InvalidInput
from rowcast.core.webhooks.credentials import wait_for_key
from rowcast.core.webhooks.envelopes import changes_envelope, cloud_event, subject_of

logger = logging.getLogger(__name__)
_FORMATS = {
    "cloudevents": (cloud_event, "application/cloudevents+json; charset=UTF-8"),
    "changes": (changes_envelope, "application/json"),
}


class BrokerCourier:
    def __init__(self, broker: Broker, subscriber: BrokerSubscriber, services: Services) -> None:
        self._broker = broker
        self._subscriber = subscriber
        self._services = services
        self._template = TopicTemplate(subscriber.topic)
        self._wrap, self._content_type = _FORMATS[subscriber.format]
        self._publisher: Publisher | None = None
        connection, timeout = subscriber.connection.lower(), subscriber.timeout_ms / 1000
        try:
            self._publisher = services.clients.get(
                (broker.name, connection, timeout),
                lambda: broker.publisher_for(connection, services.settings, timeout),
            )
        except InvalidInput as error:
            logger.warning(
                "Messages wait for a broker's set-up",
                extra={"subscriber": subscriber.id, "reason": error.message},
            )

    async def attempt(self, delivery: DueDelivery) -> Outcome:
        event, store = delivery.event, self._subscriber.store
        if self._publisher is None:
            return wait_for_key(event)
        if self._subscriber.all_stores:
            if not await self._services.stores.load(self._services.database, [delivery]):
                return WAIT_FOR_STORE
            store = self._services.stores.store(event.store_id)
        assert store, "every subscription has a store"
        topic = self._template.fill(event.store_id, event.resource, delivery.event_type)
        if fault := self._broker.topic_fault(topic):
            return Outcome(
                "template", error_detail=f"The topic can't be used for this event. {fault}", final=True
            )
        message = Message(
            topic,
            delivery.id,
            delivery.event_type,
            subject_of(event),
            msgspec.json.encode(self._wrap(event, store, delivery.event_type)),
            self._content_type,
            self._subscriber.max_length,
        )
        try:
            await self._publisher.publish(message)
        except PublishFailed as failure:
            return Outcome(failure.error, error_detail=failure.detail)
        return Outcome()
