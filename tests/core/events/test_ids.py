from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise

from ulid import ULID

from rowcast.core.events.ids import BEFORE_ALL_IDS, is_id, lowest_id_at, rising_ids

NOW = datetime(2026, 1, 1, tzinfo=UTC)


def test_ids_are_consecutive_ulids():
    ids = list(islice(rising_ids(BEFORE_ALL_IDS, NOW), 3000))
    assert all(map(is_id, ids))
    assert all(int(ULID.from_str(b)) == int(ULID.from_str(a)) + 1 for a, b in pairwise(ids))
    assert lowest_id_at(NOW) <= ids[0] < lowest_id_at(NOW + timedelta(seconds=1))


def test_ids_rise_when_the_clock_steps_back():
    last = next(rising_ids(BEFORE_ALL_IDS, NOW))
    assert next(rising_ids(last, NOW - timedelta(hours=1))) > last
