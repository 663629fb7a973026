"""NATS's description as a broker."""

import re

from rowcast.adapters.targets.broker.publishing import Broker, Publisher

# The server drops a connection whose command line passes 4 KB, and other subscriptions share the connection.
_LONGEST_SUBJECT_BYTES = 2000
_SUBJECT = re.compile(r"(?!\$)[^\s.*>]+(\.[^\s.*>]+)*")


def _subject_fault(subject: str) -> str | None:
    if len(subject.encode()) > _LONGEST_SUBJECT_BYTES:
        return f"A NATS subject has at most {_LONGEST_SUBJECT_BYTES:,} bytes."
    if _SUBJECT.fullmatch(subject):
        return None
    return "A NATS subject is words joined by dots, with no space, `*` or `>`, and doesn't start with `$`."


def _open_publisher(url: str, timeout: float) -> Publisher:
    from rowcast.adapters.targets.nats.publisher import NatsPublisher

    return NatsPublisher(url, timeout)


NATS = Broker(
    name="nats",
    client="nats",
    schemes=("nats", "tls"),
    open_publisher=_open_publisher,
    topic_fault=_subject_fault,
)
