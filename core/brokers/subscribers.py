"""What a worker needs to know of a subscriber in order to publish its messages."""

from rowcast.core.delivery.subscribers import Subscriber
from rowcast.core.webhooks.subscribers import EnvelopeFormat


class BrokerSubscriber(Subscriber, frozen=True):
    connection: str
    topic: str
    max_length: int | None
    format: EnvelopeFormat
