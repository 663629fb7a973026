import pytest

from tests.chaos.checker import Change, Request, Subscription, check
from tests.chaos.groups import sent_as_themselves

CREATED = Change("created", "north", 1, 10, 1)
FIRST, SECOND, THIRD = (Change("updated", "north", 1, 10, write_id) for write_id in (2, 3, 4))
JOURNAL = [CREATED, FIRST, SECOND, THIRD]
BATCHED = Subscription("test", "north", ordered=True, max_events=3)
COALESCED = Subscription("test", "north", ordered=True, coalesce_ms=100)


def batch(*changes, id=None):
    event_ids = tuple(map(str, changes))
    return [Request(change, id or str(event_ids), str(change), True, batch=event_ids) for change in changes]


def update(change, after):
    return Request(change, str(change), str(change), True, previous_write_id=after)


@pytest.mark.parametrize(
    ("requests", "faults"),
    [
        (batch(CREATED, FIRST, SECOND) + batch(CREATED) + batch(FIRST, SECOND, THIRD), {}),
        (batch(CREATED, FIRST) + batch(SECOND, THIRD) + batch(FIRST), {"out of order": [FIRST]}),
        (batch(CREATED, SECOND, FIRST) + batch(THIRD), {"out of order": [FIRST]}),
        (batch(*JOURNAL), {"over maxEvents": [CREATED]}),
        (
            batch(CREATED, id="a") + batch(CREATED, FIRST, id="a") + batch(SECOND, THIRD),
            {"shared webhook-id": [CREATED]},
        ),
        (
            batch(CREATED, FIRST) + batch(SECOND, THIRD) + batch(SECOND, THIRD, id="b"),
            {"changed webhook-id": [SECOND]},
        ),
    ],
)
def test_faults_of_batches_are_found(requests, faults):
    assert check(BATCHED, JOURNAL, requests).faults == faults


@pytest.mark.parametrize(
    ("updates", "faults"),
    [
        ([update(SECOND, 1), update(SECOND, 1), update(THIRD, 3)], {}),
        ([update(THIRD, 2)], {"lost": [FIRST]}),
        ([update(THIRD, 0)], {"merged past another event": [THIRD]}),
        ([update(FIRST, 1), update(THIRD, 1)], {"sent in two deliveries": [FIRST]}),
        ([update(THIRD, 3), update(THIRD, 1)], {"merged anew after an attempt": [THIRD]}),
    ],
)
def test_faults_of_merges_are_found(updates, faults):
    assert check(COALESCED, JOURNAL, [update(CREATED, None), *updates]).faults == faults


def test_only_the_last_of_a_run_of_updates_must_arrive_as_itself():
    assert set(sent_as_themselves(JOURNAL)) == {CREATED, THIRD}
