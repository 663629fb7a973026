import pytest

from rowcast.core.delivery.attempts import Outcome
from rowcast.core.delivery.endpoint_health import EndpointHealth
from rowcast.core.delivery.retries import RetryPolicy, retry_after_seconds
from rowcast.core.settings import Settings

OUTAGE = Outcome("http_503", 503)


def assert_delays(policy, expected):
    for attempt, delay in enumerate(expected, 1):
        assert delay <= policy.delay_after(attempt) <= delay * 1.1
    assert policy.delay_after(len(expected) + 1) is None


def test_the_schedule_repeats_its_last_delay_for_further_attempts():
    assert_delays(RetryPolicy(Settings().retry_schedule, 7), [60, 300, 1800, 7200, 28800, 28800])


def test_exponential_delays_double_after_half_an_hour():
    assert_delays(RetryPolicy((), 7, "exponential"), [30, 120, 600, 1800, 3600, 7200])


def test_jitter_never_passes_the_longest_delay():
    assert RetryPolicy((), 5000, "exponential", longest_delay=45).delay_after(4000) == 45


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("120", 120),
        ("999999", 3600),
        ("Thu, 01 Jan 1970 00:17:10 GMT", 30),
        ("Thu Jan  1 00:17:10 1970", 30),
        ("Thu, 01 Jan 1970 00:00:00 GMT", 0),
        ("-5", 0),
        ("nan", 0),
        ("soon", 0),
    ],
)
def test_retry_after(header, seconds):
    assert retry_after_seconds(header, now=1000) == seconds


def test_an_outage_takes_five_different_events_in_a_row():
    health = EndpointHealth()
    for event in "aaaaabcd":
        health.note(event, OUTAGE, 1, was_probe=False)
    health.note("e", Outcome("http_400", 400), 1, was_probe=False)
    for event in "fghi":
        health.note(event, OUTAGE, 1, was_probe=False)
    assert not health.probing
    health.note("j", Outcome("timeout"), 1, was_probe=False)
    assert health.probing


def test_probes_grow_from_a_second_to_a_minute_and_one_success_ends_them():
    health, intervals = EndpointHealth(), []
    for event in "abcdefgh":
        health.note(event, OUTAGE, 1, was_probe=False)
    now = 1
    for _ in range(8):
        intervals.append(health.resume_at - now)
        now = health.resume_at
        health.note("a", OUTAGE, now, was_probe=True)
    assert intervals == [1, 2, 4, 8, 16, 32, 60, 60]
    health.note("a", Outcome(None, 200), now, was_probe=True)
    assert health == EndpointHealth(resume_at=now)
