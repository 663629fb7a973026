"""Publishes to JetStream with NATS's own client."""

import asyncio
import ssl

from nats import errors
from nats.aio.client import Client
from nats.js.errors import APIError, NoStreamResponseError

from rowcast.adapters.http.failures import DROPPED, describe_connect_failure
from rowcast.adapters.targets.broker.publishing import Message, PublishFailed
from rowcast.core.brokers.addresses import BrokerAddress

_TLS_OPTIONS = ("tlsca", "tlscert", "tlskey")
# A connection that has died without a word is noticed after two unanswered pings.
_PING_SECONDS = 10


def _tls_context(address: BrokerAddress) -> ssl.SSLContext | None:
    if address.options.keys() - set(_TLS_OPTIONS if address.scheme == "tls" else ()):
        raise ValueError(f"its options are {', '.join(_TLS_OPTIONS)}, and they go with tls://")
    if address.scheme != "tls":
        return None
    try:
        context = ssl.create_default_context(cafile=address.options.get("tlsca"))
        if "tlscert" in address.options:
            context.load_cert_chain(address.options["tlscert"], address.options.get("tlskey"))
    except OSError:
        raise ValueError("a certificate or key that it names can't be read") from None
    return context


class NatsPublisher:
    def __init__(self, url: str, timeout: float) -> None:
        self._address = BrokerAddress.parse(url)
        self._tls = _tls_context(self._address)
        self._timeout = timeout
        self._client = Client()
        self._stream = self._client.jetstream(timeout=timeout)
        self._connecting: asyncio.Task[None] | None = None

    async def publish(self, message: Message) -> None:
        if not self._client.is_connected:
            if self._connecting is None or self._connecting.done():
                self._connecting = asyncio.create_task(self._connect())
            await asyncio.shield(self._connecting)
        headers = {"Nats-Msg-Id": message.delivery_id, "Content-Type": message.content_type}
        client = self._client
        try:
            await self._stream.publish(message.topic, message.body, headers=headers)
        except NoStreamResponseError:
            raise PublishFailed("rejected", "No JetStream stream takes this subject.") from None
        except APIError as error:
            raise PublishFailed("rejected", f"JetStream refused the message: {error.description}.") from None
        except errors.MaxPayloadError:
            raise PublishFailed("rejected", "The message is larger than the server's max_payload.") from None
        except (OSError, errors.Error):
            if not client.is_connected:
                raise PublishFailed("network", DROPPED) from None
            detail = "JetStream did not acknowledge in time. The user may lack the right to this subject."
            raise PublishFailed("timeout", detail) from None

    async def aclose(self) -> None:
        if self._connecting:
            self._connecting.cancel()
        if self._client.is_connected:
            await asyncio.wait_for(self._client.close(), self._timeout)

    async def _connect(self) -> None:
        address, client = self._address, Client()
        failures: list[Exception] = []

        async def note_failure(error: Exception) -> None:
            failures[:] = [error]

        try:
            async with asyncio.timeout(self._timeout):
                await client.connect(
                    [f"{address.scheme}://{server}" for server in address.servers],
                    name="rowcast",
                    user=address.user if address.password else None,
                    password=address.password,
                    token=None if address.password else address.user,
                    tls=self._tls,
                    error_cb=note_failure,
                    # While it reconnects, the client would keep messages and send them after their attempts.
                    allow_reconnect=False,
                    dont_randomize=True,
                    max_reconnect_attempts=1,
                    reconnect_time_wait=0,
                    ping_interval=_PING_SECONDS,
                    flush_timeout=self._timeout,
                )
        except (OSError, errors.Error) as error:
            detail = _describe(failures[0] if failures else error)
            await client.close()
            raise PublishFailed("network", detail) from None
        self._client, self._stream = client, client.jetstream(timeout=self._timeout)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError):
        return describe_connect_failure(error)
    if isinstance(error, errors.SecureConnWantedError):
        return "The connection's URL asks for TLS, which the NATS server doesn't offer."
    if "authorization" in str(error).lower():
        return "NATS refused the login."
    return f"No connection to NATS could be made: {type(error).__name__}."
