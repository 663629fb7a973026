"""Appends to Redis streams with Redis's own client. Messages that are ready together share a pipeline."""

import asyncio

from redis import exceptions
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from rowcast.adapters.http.failures import DROPPED, describe_connect_failure
from rowcast.adapters.targets.broker.publishing import Message, PublishFailed

_Waiting = list[tuple[Message, asyncio.Future[PublishFailed | None]]]


class RedisPublisher:
    def __init__(self, url: str, timeout: float) -> None:
        try:
            # The client must not retry by itself, as the engine's retry comes with the order kept.
            self._redis = Redis.from_url(url, retry=Retry(NoBackoff(), 0), socket_timeout=None)
            # An unknown option is refused only when a connection is made, which this does without opening it.
            pool = self._redis.connection_pool
            pool.connection_class(**pool.connection_kwargs)
        except (ValueError, TypeError, exceptions.RedisError):
            raise ValueError("give host:port and known options, and percent-encode the password") from None
        self._timeout = timeout
        self._waiting: _Waiting = []
        self._sending: asyncio.Task[None] | None = None

    async def publish(self, message: Message) -> None:
        result: asyncio.Future[PublishFailed | None] = asyncio.get_running_loop().create_future()
        self._waiting.append((message, result))
        if self._sending is None or self._sending.done():
            self._sending = asyncio.create_task(self._send_while_any_wait())
        if failure := await result:
            raise PublishFailed(failure.error, failure.detail)

    async def aclose(self) -> None:
        if self._sending:
            self._sending.cancel()
        await self._redis.aclose()

    async def _send_while_any_wait(self) -> None:
        while waiting := [each for each in self._waiting if not each[1].cancelled()]:
            self._waiting = []
            try:
                replies = await self._append([message for message, _ in waiting])
            except Exception as error:
                replies = [error] * len(waiting)
            for (_, result), reply in zip(waiting, replies, strict=True):
                if not result.cancelled():
                    result.set_result(_failure(reply) if isinstance(reply, Exception) else None)

    async def _append(self, messages: list[Message]) -> list[object]:
        pipeline = self._redis.pipeline(transaction=False)
        for message in messages:
            pipeline.xadd(
                message.topic,
                {b"id": message.delivery_id, b"type": message.event_type, b"body": message.body},
                maxlen=message.max_length,
                approximate=False,
            )
        async with asyncio.timeout(self._timeout):
            return await pipeline.execute(raise_on_error=False)


def _failure(error: Exception) -> PublishFailed:
    match error:
        case TimeoutError() | exceptions.TimeoutError():
            return PublishFailed("timeout", "Redis did not answer in time.")
        case exceptions.AuthenticationError():
            return PublishFailed("network", "Redis refused the login.")
        case exceptions.BusyLoadingError():
            return PublishFailed("network", "Redis is loading its data.")
        case exceptions.ResponseError():
            return PublishFailed("rejected", f"Redis refused the message: {error}")
    cause = error.__context__
    return PublishFailed(
        "network", describe_connect_failure(cause) if isinstance(cause, OSError) else DROPPED
    )
