from rowcast.core.rate_limits import RateLimits


def test_each_key_gets_a_seconds_worth_at_once_and_then_the_rate():
    limits = RateLimits(50)

    def taken(key, now):
        return sum(limits.take(key, now) for _ in range(200))

    assert (taken(b"a", 100), taken(b"b", 100)) == (50, 50)
    assert taken(b"a", 100.5) == 25
    # Clearing away full buckets spares one that is in use.
    assert taken(b"a", 101) == 25
    assert (taken(b"a", 500), taken(b"b", 500)) == (50, 50)
