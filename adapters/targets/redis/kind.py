"""Redis's description as a broker. A stream's key may hold any text."""

from rowcast.adapters.targets.broker.publishing import Broker, Publisher


def _open_publisher(url: str, timeout: float) -> Publisher:
    from rowcast.adapters.targets.redis.publisher import RedisPublisher

    return RedisPublisher(url, timeout)


REDIS = Broker(
    name="redis",
    client="redis",
    schemes=("redis", "rediss"),
    open_publisher=_open_publisher,
    can_trim=True,
)
