"""Produces to Kafka with Confluent's client."""

import asyncio
import threading
from functools import partial
from typing import Any

from confluent_kafka import KafkaError, KafkaException, Producer

from rowcast.adapters.targets.broker.publishing import Message, PublishFailed
from rowcast.core.brokers.addresses import BrokerAddress

# The client looks for timed-out messages once a second, so its verdict can come this much later.
_VERDICT_SECONDS = 3
_POLL_SECONDS = 0.1
_UNREACHABLE = (KafkaError._TRANSPORT, KafkaError._RESOLVE, KafkaError._SSL, KafkaError._AUTHENTICATION)
_TIMEOUTS = (KafkaError._MSG_TIMED_OUT, KafkaError._TIMED_OUT, KafkaError.REQUEST_TIMED_OUT)

_Report = asyncio.Future[KafkaError | None]


def _security(address: BrokerAddress) -> dict[str, str]:
    """The client ignores TLS and login options that its protocol doesn't call for, so they decide it."""
    login = {}
    if address.user or address.password:
        if not (address.user and address.password):
            raise ValueError("a login is user:password@")
        login = {"sasl.mechanism": "PLAIN", "sasl.username": address.user, "sasl.password": address.password}
    groups = {name.partition(".")[0] for name in login | address.options}
    transport = "ssl" if address.scheme == "kafkas" else "plaintext"
    protocol = address.options.get(
        "security.protocol", f"sasl_{transport}" if "sasl" in groups else transport
    )
    if (transport == "ssl" or "ssl" in groups) and not protocol.lower().endswith("ssl"):
        raise ValueError("it asks for TLS, yet would connect without. Use kafkas:// and no security.protocol")
    return {"security.protocol": protocol, **login}


def client_configuration(url: str, timeout: float) -> dict[str, Any]:
    """Raises ValueError, with a message that quotes nothing of the URL."""
    address = BrokerAddress.parse(url)
    milliseconds = max(10, int(timeout * 1000))
    return {
        "client.id": "rowcast",
        **_security(address),
        # Java's producers choose partitions this way, so a key has the same partition in their topics.
        "partitioner": "murmur2_random",
        "linger.ms": 1,
        "reconnect.backoff.max.ms": 1000,
        # A topic that doesn't exist is reported as such, before its messages time out.
        "topic.metadata.propagation.max.ms": milliseconds // 2,
        **address.options,
        "bootstrap.servers": ",".join(address.servers),
        "acks": "all",
        "enable.idempotence": True,
        # A message that outlived its attempt could arrive after its retry and that resource's next event.
        "message.timeout.ms": milliseconds,
        # The client's log lines name hosts.
        "log_level": 0,
    }


class KafkaPublisher:
    def __init__(self, url: str, timeout: float) -> None:
        self._configuration = client_configuration(url, timeout)
        self._timeout = timeout
        self._session: _Session | None = None
        try:
            # Without servers, this checks the options and connects to nothing.
            Producer(self._configuration | {"bootstrap.servers": ""})
        except (KafkaException, TypeError):
            raise ValueError(
                "the client refuses one of its options, or can't read a file that one names"
            ) from None

    async def publish(self, message: Message) -> None:
        session = await self._open_session()
        try:
            async with asyncio.timeout(self._timeout + _VERDICT_SECONDS):
                error = await session.produce(message)
        except KafkaException as refusal:
            error = refusal.args[0]
        except (TimeoutError, BufferError):
            error = KafkaError(KafkaError._TIMED_OUT)
        if error is None:
            session.outage = None
        elif error.code() not in _TIMEOUTS:
            raise PublishFailed("rejected", f"Kafka refused the message: {error.name()}.")
        elif session.outage:
            raise PublishFailed("network", f"No Kafka broker could be used: {session.outage}.")
        else:
            raise PublishFailed("timeout", "Kafka did not acknowledge the message in time.")

    async def aclose(self) -> None:
        if self._session:
            await self._session.close()

    async def _open_session(self) -> "_Session":
        while self._session and self._session.ended.is_set():
            ended, self._session = self._session, None
            await ended.close()
        self._session = self._session or _Session(self._configuration)
        return self._session


class _Session:
    """One producer, and the thread that takes its reports. A fatal error ends it."""

    def __init__(self, configuration: dict[str, Any]) -> None:
        self._loop = asyncio.get_running_loop()
        self._producer = Producer(configuration | {"error_cb": self._note_error})
        self._reported: list[tuple[_Report, KafkaError | None]] = []
        self.ended = threading.Event()
        # Why the last connection failed. A message itself only ever reports that it timed out.
        self.outage: str | None = None
        self._thread = threading.Thread(target=self._poll, name="rowcast-kafka", daemon=True)
        self._thread.start()

    def produce(self, message: Message) -> _Report:
        report: _Report = self._loop.create_future()
        self._producer.produce(
            message.topic,
            message.body,
            key=message.subject.encode(),
            headers=[("content-type", message.content_type)],
            on_delivery=partial(self._note_report, report),
        )
        return report

    async def close(self) -> None:
        self.ended.set()
        await asyncio.to_thread(self._thread.join)
        # Its callbacks refer to this session, so its threads and sockets would stay until a full collection.
        await asyncio.to_thread(self._producer.close)

    def _note_report(self, report: _Report, error: KafkaError | None, _message: object) -> None:
        self._reported.append((report, error))

    def _note_error(self, error: KafkaError) -> None:
        if error.code() in _UNREACHABLE:
            self.outage = error.name().lstrip("_")

    def _poll(self) -> None:
        try:
            while not self.ended.is_set():
                self._producer.poll(_POLL_SECONDS)
                if self._reported:
                    reported, self._reported = self._reported, []
                    self._loop.call_soon_threadsafe(_settle, reported)
        except KafkaException:
            # Polling raises only for a fatal error. The next message starts a new producer.
            pass
        finally:
            self.ended.set()
            self._producer.purge(blocking=False)


def _settle(reported: list[tuple[_Report, KafkaError | None]]) -> None:
    for report, error in reported:
        if not report.done():
            report.set_result(error)
