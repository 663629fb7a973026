"""Kafka's description as a broker."""

import re

from rowcast.adapters.targets.broker.publishing import Broker, Publisher

_TOPIC = re.compile(r"(?!\.\.?\Z)[A-Za-z0-9._-]{1,249}")


def _topic_fault(topic: str) -> str | None:
    if _TOPIC.fullmatch(topic):
        return None
    return "A Kafka topic has at most 249 letters, digits, dots, hyphens and underscores."


def _open_publisher(url: str, timeout: float) -> Publisher:
    from rowcast.adapters.targets.kafka.publisher import KafkaPublisher

    return KafkaPublisher(url, timeout)


KAFKA = Broker(
    name="kafka",
    client="confluent_kafka",
    schemes=("kafka", "kafkas"),
    open_publisher=_open_publisher,
    topic_fault=_topic_fault,
)
