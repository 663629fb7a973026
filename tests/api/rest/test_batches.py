"""Subscriptions with `batch`, from their creation to the receiver."""

import threading
import time
from collections import defaultdict

import pytest
from msgspec.structs import replace

from rowcast.api import verify
from tests.support.waiting import wait_for


@pytest.fixture
def settings(settings):
    """A retry comes only when a test asks for it."""
    return replace(settings, retry_schedule=(3600,))


def numbers(request):
    return [event["data"]["object"]["n"] for event in request.json()]


def emit_many(db, first, last, resources=1_000_000, padding=0):
    db.execute(
        """select rowcast.emit(
               'order.placed', jsonb_build_object('n', n, 'padding', repeat('é', %s)), (n %% %s)::text)
           from generate_series(%s::int, %s::int) n""",
        (padding, resources, first, last),
    )


def outcomes(db):
    query = """select (e.data ->> 'n')::int, d.status, d.attempt, d.error
               from rowcast.deliveries d join rowcast.events e on e.id = d.event_id"""
    return {n: tuple(outcome) for n, *outcome in db.execute(query)}


def count(db, status):
    return sum(outcome[0] == status for outcome in outcomes(db).values())


def test_the_fields_are_saved_shown_and_checked(api, subscribe):
    created = subscribe(batch={"maxEvents": 100}, coalesceMs=500)
    path = f"/api/subscriptions/{created['id']}"
    assert (created["batch"], created["coalesceMs"]) == ({"maxEvents": 100, "maxWaitMs": 0}, 500)
    for fields, field in (
        ({"batch": {"maxEvents": 1001}}, "batch.maxEvents"),
        ({"batch": {"maxWaitMs": 5}}, "batch.maxEvents"),
        ({"batch": {"maxEvents": 5, "maxWaitMs": 60_001}}, "batch.maxWaitMs"),
        ({"coalesceMs": 3_600_001}, "coalesceMs"),
        ({"requests": [{"method": "PUT"}]}, "requests"),
    ):
        refusal = api.patch(path, json=fields)
        assert (refusal.status_code, refusal.json()["field"]) == (400, field)
    assert api.patch(path, json=created).json() == created
    cleared = api.patch(path, json={"batch": None, "coalesceMs": None}).json()
    assert (cleared["batch"], cleared["coalesceMs"]) == (None, None)


def test_a_file_sets_them_once(api, cli, tmp_path):
    file = tmp_path / "rowcast.toml"
    file.write_text("""
        [[subscriptions]]
        name = "index"
        topics = ["order.*"]
        target.url = "https://search.example.com/"
        batch = { max_events = 100, max_wait_ms = 50 }
        coalesce_ms = 500""")
    assert "coalesce_ms = 500" in cli("apply", file).stdout
    (saved,) = api.get("/api/subscriptions").json()["subscriptions"]
    assert (saved["batch"], saved["coalesceMs"]) == ({"maxEvents": 100, "maxWaitMs": 50}, 500)
    assert "index" not in cli("apply", file).stdout


def test_a_batch_is_a_signed_array_within_both_limits(api, db, subscribe, drain, receiver):
    subscription = subscribe(batch={"maxEvents": 100})
    emit_many(db, 1, 250)
    drain()
    assert sorted(map(numbers, receiver.requests)) == [
        [*range(1, 101)],
        [*range(101, 201)],
        [*range(201, 251)],
    ]

    emit_many(db, 251, 350, padding=15_000)
    drain()
    sizes = sorted(len(request.body) for request in receiver.requests[3:])
    assert len(sizes) == 4
    assert 960_000 < sizes[1] <= sizes[-1] <= 1_000_000
    assert outcomes(db) == dict.fromkeys(range(1, 351), ("delivered", 1, None))

    assert (
        api.post(f"/api/subscriptions/{subscription['id']}/test").json()["delivery"]["status"] == "delivered"
    )
    assert [event["type"] for event in receiver.requests[-1].json()] == ["test.ping"]
    for request in receiver.requests:
        assert request.headers["content-type"] == "application/cloudevents-batch+json"
        assert verify(request.body, request.headers, subscription["target"]["secret"]) == request.json()
    assert len({request.headers["webhook-id"] for request in receiver.requests}) == 8


def test_a_retry_keeps_the_id_unless_the_batch_is_regrouped(api, db, subscribe, drain, receiver):
    receiver.respond = lambda request: 500
    path = f"/api/subscriptions/{subscribe(batch={'maxEvents': 10}, retries=2)['id']}"
    emit_many(db, 1, 10)
    drain()
    (spread,) = db.execute(
        "select max(next_attempt_at) - min(next_attempt_at) from rowcast.deliveries"
    ).fetchone()
    assert spread.total_seconds() < 0.1
    db.execute("update rowcast.pending_deliveries set next_attempt_at = now()")
    drain()
    assert outcomes(db) == dict.fromkeys(range(1, 11), ("failed", 2, "http_500"))

    receiver.respond = lambda request: 200
    api.patch(path, json={"batch": {"maxEvents": 6}})
    assert api.post("/api/deliveries/retry").json() == {"retried": 10}
    drain()
    api.post(f"{path}/replay", json={"since": 0})
    drain()
    first, again, *others = [request.headers["webhook-id"] for request in receiver.requests]
    assert (again, len({first, *others})) == (first, 5)
    assert sorted(len(request.json()) for request in receiver.requests[2:]) == [4, 4, 6, 6]


@pytest.mark.parametrize(("status", "ordered"), [(400, False), (413, False), (422, True)])
def test_a_refused_batch_is_split_until_the_fault_stands_alone(
    db, subscribe, drain, receiver, status, ordered
):
    receiver.respond = lambda request: status if {13, 30} & {*numbers(request)} else 200
    subscribe(batch={"maxEvents": 40}, retries=1, ordered=ordered)
    emit_many(db, 1, 40, resources=2)
    drain()
    refused = dict.fromkeys((13, 30), ("failed", 1, f"http_{status}"))
    assert outcomes(db) == dict.fromkeys(range(1, 41), ("delivered", 1, None)) | refused
    assert len(receiver.requests) < 30
    taken = [n for each in receiver.requests if not {13, 30} & {*numbers(each)} for n in numbers(each)]
    assert len(taken) == 38
    if ordered:
        assert sorted(taken, key=lambda n: n % 2) == sorted(taken, key=lambda n: (n % 2, n))


def test_splitting_goes_on_through_holds_and_restarts(api, db, subscribe, drain, receiver):
    receiver.respond = lambda request: 400 if 3 in numbers(request) else 200
    subscribe(batch={"maxEvents": 4}, retries=1, rateLimit=0.001)
    emit_many(db, 1, 4)
    for requests in range(1, 6):
        drain()
        assert len(receiver.requests) == requests
        db.execute("update rowcast.subscriber_states set next_start_at = '-infinity'")
    assert sorted(len(request.json()) for request in receiver.requests) == [1, 1, 2, 2, 4]
    assert (count(db, "delivered"), outcomes(db)[3]) == (3, ("failed", 1, "http_400"))


@pytest.mark.parametrize("ordered", [False, True])
def test_only_what_does_not_fill_a_batch_waits(api, db, subscribe, worker, receiver, ordered):
    path = (
        f"/api/subscriptions/{subscribe(batch={'maxEvents': 5, 'maxWaitMs': 60_000}, ordered=ordered)['id']}"
    )
    for n in range(1, 6):
        emit_many(db, n, n, resources=1)
        wait_for(lambda n=n: n in outcomes(db))
    emit_many(db, 6, 17, resources=1)
    wait_for(lambda: count(db, "delivered") == 15)
    assert sorted(map(numbers, receiver.requests)) == [[*range(n, n + 5)] for n in (1, 6, 11)]

    api.patch(path, json={"batch": {"maxEvents": 5, "maxWaitMs": 300}})
    assert numbers(receiver.wait_for(4)[3]) == [16, 17]
    began = time.time()
    emit_many(db, 18, 18)
    assert receiver.wait_for(5)[4].at - began >= 0.3


def test_two_workers_keep_a_resources_order_through_failures(db, subscribe, make_worker, settings, receiver):
    lock, in_flight, overlaps, taken = threading.Lock(), set(), [], defaultdict(list)

    def respond(request):
        resources = {n % 7 for n in numbers(request)}
        with lock:
            overlaps.extend(resources & in_flight)
            in_flight.update(resources)
            fails = len(receiver.requests) % 5 == 0
        time.sleep(0.005)
        with lock:
            in_flight.difference_update(resources)
            for n in [] if fails else numbers(request):
                taken[n % 7].append(n)
        return 409 if fails else 200

    receiver.respond = respond
    subscribe(batch={"maxEvents": 20}, ordered=True, retries=100)
    for _ in range(2):
        make_worker(replace(settings, retry_schedule=(0.01,)))
    for first in range(0, 700, 50):
        emit_many(db, first, first + 49, resources=7)
    wait_for(lambda: count(db, "delivered") == 700)
    assert (taken, overlaps) == ({n: [*range(n, 700, 7)] for n in range(7)}, [])
    assert len(receiver.requests) < 200


def test_an_endpoint_that_is_down_is_probed_with_one_event(api, db, subscribe, worker, receiver):
    receiver.respond = lambda request: 503
    path = f"/api/subscriptions/{subscribe(batch={'maxEvents': 10}, maxConcurrency=1)['id']}"
    emit_many(db, 1, 100)
    assert [len(request.json()) for request in receiver.wait_for(6)[:6]] == [10] * 5 + [1]
    assert api.get(path).json()["heldReason"] == "probing"
    receiver.respond = lambda request: 200
    wait_for(lambda: min(attempt for _, attempt, _ in outcomes(db).values()))
    assert {attempt for _, attempt, _ in outcomes(db).values()} == {1}
    assert 45 < count(db, "delivered") <= 50
