"""Subscriptions with `coalesceMs`, on a tracked table's writes."""

import time
from decimal import Decimal

import pytest
from msgspec.structs import replace

from rowcast.adapters.postgres.queries import load_queries
from tests.support.waiting import wait_for

HOUR = 3_600_000


@pytest.fixture
def settings(settings):
    """A retry comes only when a test lets time pass."""
    return replace(settings, retry_schedule=(600,), portal_allow_targets=settings.allow_targets)


@pytest.fixture(autouse=True)
def orders(db):
    db.execute("create table orders (id int primary key, status text default 'new', total numeric default 0)")
    db.execute("insert into orders (id) values (1), (2), (3)")
    db.execute("select rowcast.track('orders', resource => 'order')")


def set_totals(db, *totals, order=1):
    for total in totals:
        db.execute("update orders set total = %s where id = %s", (total, order))


def let_time_pass(db, interval="1 hour"):
    db.execute(
        """update rowcast.pending_deliveries
           set created_at = created_at - %(by)s::interval,
               next_attempt_at = next_attempt_at - %(by)s::interval""",
        {"by": interval},
    )


def listed(api, **query):
    """Oldest event first."""
    found = api.get("/api/deliveries", params=query).json()["deliveries"]
    return sorted(found, key=lambda delivery: delivery["eventId"])


def step_of(event):
    return event["type"].removeprefix("order."), event["data"]["previous"].get("total"), total_of(event)


def total_of(event):
    return event["data"]["object"]["total"]


def steps(receiver):
    return [step_of(request.json()) for request in receiver.requests]


def test_a_rows_updates_become_its_last_with_the_oldest_previous_values(api, db, subscribe, drain, receiver):
    exact = Decimal("0.1234567890123456789012345670")
    set_totals(db, exact)
    subscribe(coalesceMs=HOUR)
    set_totals(db, 1, 2)
    db.execute("update orders set status = 'paid' where id = 1")
    set_totals(db, 3)
    set_totals(db, 9, order=2)
    drain()
    assert receiver.requests == []

    let_time_pass(db)
    drain()
    merged, alone = sorted(receiver.requests, key=lambda request: request.json()["subject"])
    *others, last, _ = listed(api)
    event = merged.json()
    assert (event["id"], merged.headers["webhook-id"]) == (last["eventId"], last["id"])
    assert event["data"]["object"] == {"id": 1, "status": "paid", "total": 3}
    assert event["data"]["changed"] == ["total", "status"]
    assert event["data"]["previous"] == {"total": exact, "status": "new"}
    assert step_of(alone.json()) == ("updated", 0, 9)
    assert [(each["status"], each["mergedInto"]) for each in others] == [("delivered", last["id"])] * 3
    assert (last["status"], last["mergedInto"], last["attempt"]) == ("delivered", None, 1)
    assert api.get(f"/api/deliveries/{last['id']}/request").json()["body"] == merged.body.decode()


def test_only_updates_within_the_time_of_the_first_merge(api, db, subscribe, drain, receiver):
    subscribe(coalesceMs=HOUR, batch={"maxEvents": 10})
    for total in (1, 2, 3, 4):
        set_totals(db, total)
        db.execute("update rowcast.subscriber_states set resume_at = now() + interval '1 day'")
        drain()
        let_time_pass(db, "40 minutes")
    let_time_pass(db)
    db.execute("update rowcast.subscriber_states set resume_at = '-infinity'")
    drain()
    (request,) = receiver.requests
    assert list(map(step_of, request.json())) == [("updated", 0, 2), ("updated", 2, 4)]


@pytest.mark.parametrize("ordered", [False, True])
def test_another_event_of_the_row_sends_what_waits_first(api, db, subscribe, worker, receiver, ordered):
    path = f"/api/subscriptions/{subscribe(coalesceMs=HOUR, ordered=ordered)['id']}"
    set_totals(db, 9, order=2)
    set_totals(db, 1, 2)
    db.execute("delete from orders where id = 1")
    db.execute("insert into orders (id, total) values (1, 5)")
    set_totals(db, 6, 7)
    wait_for(lambda: len(listed(api, status="delivered")) == 4 and len(listed(api)) == 7)
    assert steps(receiver) == [("updated", 0, 2), ("deleted", None, 2), ("created", None, 5)]

    # A shorter time applies to those that wait, and the worker wakes for it by itself.
    api.patch(path, json={"coalesceMs": 500})
    wait_for(lambda: not listed(api, status="pending"))
    assert {step[2] for step in steps(receiver)[3:]} >= {7, 9}
    began, count = time.time(), len(receiver.requests)
    set_totals(db, 8)
    assert receiver.wait_for(count + 1)[-1].at - began >= 0.5

    api.patch(path, json={"coalesceMs": HOUR})
    set_totals(db, 10, 11)
    db.execute("truncate orders")
    update, truncation = (request.json() for request in receiver.wait_for(count + 3)[-2:])
    assert (step_of(update), truncation["type"]) == (("updated", 8, 11), "order.truncated")


@pytest.mark.parametrize("ordered", [False, True])
def test_a_delivery_with_an_attempt_takes_no_more_updates(api, db, subscribe, drain, receiver, ordered):
    receiver.respond = lambda request: 500 if len(receiver.requests) == 1 else 200
    subscribe(coalesceMs=30_000, ordered=ordered)
    for totals in ((1, 2), (3, 4)):
        set_totals(db, *totals)
        drain()
        db.execute("update rowcast.pending_deliveries set next_attempt_at = now() where can_merge")
        drain()
    let_time_pass(db)
    drain()
    first, second = ("updated", 0, 2), ("updated", 2, 4)
    # Without order, a retry holds up nothing.
    assert steps(receiver) == ([first, first, second] if ordered else [first, second, first])
    assert [each["status"] for each in listed(api)] == ["delivered"] * 4


def test_merged_deliveries_die_and_are_retried_together(api, db, subscribe, drain, receiver, make_receiver):
    receiver.respond = lambda request: 400
    watcher = make_receiver()
    subscribe(topics=["delivery.failed"], target={"url": watcher.url})
    id = subscribe(coalesceMs=HOUR, retries=1, ordered=True)["id"]
    set_totals(db, 1, 2, 3)
    drain()
    let_time_pass(db)
    drain()
    first, _, last = dead = listed(api, status="failed")
    assert [(each["error"], each["attempt"]) for each in dead] == [("http_400", 0)] * 2 + [("http_400", 1)]
    assert [request.json()["data"]["object"]["id"] for request in watcher.requests] == [last["id"]]

    retried = api.post(f"/api/deliveries/{first['id']}/retry").json()
    assert (retried["status"], retried["mergedInto"]) == ("pending", last["id"])
    drain()
    receiver.respond = lambda request: 200
    assert api.post("/api/deliveries/retry").json() == {"retried": 3}
    drain()
    assert steps(receiver) == [("updated", 0, 3)] * 3
    assert [each["status"] for each in listed(api, subscriptionId=id)] == ["delivered"] * 3

    # A replay sends each event as it was recorded.
    api.post(f"/api/subscriptions/{id}/replay", json={"since": 0})
    drain()
    assert sorted(steps(receiver)[3:]) == [("updated", n, n + 1) for n in range(3)]


def test_no_merged_delivery_is_left_behind(api, db, subscribe, drain, receiver):
    receiver.respond = lambda request: 500
    subscribe(coalesceMs=HOUR)
    for order in (1, 2):
        set_totals(db, order, order + 10, order=order)
    drain()
    let_time_pass(db)
    drain()
    stranded, erased, *_ = listed(api)
    db.execute("delete from rowcast.pending_deliveries where id = %s", (erased["id"],))
    db.execute(load_queries("housekeeping")["unmerge_stranded_deliveries"])
    receiver.respond = lambda request: 200
    drain()
    assert (steps(receiver)[2:], listed(api)[0]["id"]) == ([("updated", 0, 1)], stranded["id"])

    db.execute("select rowcast.abandon_deliveries(%s, 'missing')", ([listed(api)[-1]["id"]],))
    assert [each["error"] for each in listed(api)] == [None, "missing", "missing"]


def test_public_events_merge_by_their_rows_and_keep_to_their_fields(db, subscribe, drain, receiver):
    db.execute("select rowcast.expose('order.updated', topic => 'order.updated', fields => '{total}')")
    subscribe(public=True, coalesceMs=HOUR, batch={"maxEvents": 10})
    db.execute("update orders set status = 'private', total = 1 where id = 1")
    set_totals(db, 8, 9, order=2)
    set_totals(db, 2)
    drain()
    let_time_pass(db)
    drain()
    (request,) = receiver.requests
    assert list(map(step_of, request.json())) == [("updated", 0, 9), ("updated", 0, 2)]
    assert b"status" not in request.body


def test_with_all_stores_each_stores_resource_merges_apart(server, db, subscribe, emit, drain, receiver):
    subscribe(server.client(operator=True), topics=["cart.*"], allStores=True, coalesceMs=HOUR)
    for total, store in enumerate("abab"):
        emit("cart.updated", "1", store, total=total)
    drain()
    let_time_pass(db)
    drain()
    events = [request.json() for request in receiver.requests]
    assert sorted((event["data"]["store"]["id"], total_of(event)) for event in events) == [("a", 2), ("b", 3)]


def test_updates_that_wait_when_coalescing_is_removed_go_at_once(api, db, subscribe, drain, receiver):
    receiver.respond = lambda request: 500 if total_of(request.json()) == 1 else 200
    path = f"/api/subscriptions/{subscribe(coalesceMs=HOUR)['id']}"
    set_totals(db, *range(1, 61))
    drain()
    api.patch(path, json={"coalesceMs": None})
    drain()
    assert [total for _, _, total in steps(receiver)] == list(range(1, 61))
