"""Limits how often each of many callers may do something."""


class RateLimits:
    """A token bucket for each key, which holds one second's worth. Times are seconds on a monotonic clock."""

    def __init__(self, per_second: int) -> None:
        self.per_second = per_second
        # Each bucket's level, and when it had it.
        self._buckets: dict[bytes, tuple[float, float]] = {}
        self._swept_at = 0.0

    def take(self, key: bytes, now: float) -> bool:
        """False if the key is at its limit. A refusal uses nothing up."""
        if now - self._swept_at >= 1:
            # A bucket that has had a second to fill is the same as none.
            self._buckets = {each: bucket for each, bucket in self._buckets.items() if now - bucket[1] < 1}
            self._swept_at = now
        level, then = self._buckets.get(key, (self.per_second, now))
        level = min(self.per_second, level + (now - then) * self.per_second)
        if level < 1:
            return False
        self._buckets[key] = (level - 1, now)
        return True
