"""Stores share a worker's sockets, and workers share a subscriber."""

import socket
import subprocess
import sys
import threading

import pytest

from rowcast.adapters.delivering import runners
from tests.adapters.shop import (
    add_orders,
    add_sales,
    deliveries,
    edit,
    order_ids,
    state,
    subscribe,
    subscribe_store,
    track_sales,
)
from tests.support.cli import environment_of
from tests.support.waiting import wait_for


@pytest.fixture
def silent_listener():
    """It takes connections and never answers. Closing it resets them."""
    with socket.create_server(("127.0.0.1", 0), backlog=4000) as listener:
        yield listener


@pytest.fixture
def gated(make_receiver):
    """A receiver that answers one request each time its `gate` is released."""
    gate = threading.Semaphore(0)
    receiver = make_receiver(lambda request: gate.acquire(timeout=60) and 200)
    receiver.gate = gate
    yield receiver
    gate.release(1000)


def url_of(listener):
    return f"http://127.0.0.1:{listener.getsockname()[1]}/hook"


def count(db, query):
    return db.execute(f"select count(*) from {query}").fetchone()[0]


def wait_for_renewals(db, number):
    """Gives each dispatcher time to read the change feed, without a sleep."""
    stale = "select from rowcast.dispatchers where renewed_at < %s"
    for _ in range(number):
        (since,) = db.execute("select clock_timestamp()").fetchone()
        wait_for(lambda since=since: not db.execute(stale, (since,)).rowcount)


def test_endpoints_that_never_answer_hold_up_no_other_store_and_cost_little(
    db, receiver, make_worker, silent_listener, monkeypatch
):
    monkeypatch.setattr(runners, "MOST_SOCKETS", 200)
    track_sales(db)
    for store in range(10):
        for _ in range(11):
            subscribe_store(db, f"dead{store}", url_of(silent_listener), timeout_ms=60_000)
        add_sales(db, f"dead{store}", store * 100, store * 100 + 19)
    subscribe_store(db, "quiet", receiver.url)
    make_worker()
    wait_for(lambda: count(db, "rowcast.subscriber_states where slots <> '{}'") == 110)

    add_sales(db, "quiet", 5000, 5009)
    wait_for(lambda: len(deliveries(db, "delivered")) == 10)
    wait_for(lambda: count(db, "rowcast.pending_deliveries where claimed_by is not null") <= 110 * 10)
    versions = "select id, xmin::text from rowcast.pending_deliveries"
    wait_for_renewals(db, 12)
    before = set(db.execute(versions))
    wait_for_renewals(db, 12)
    assert set(db.execute(versions)) == before, "waiting rewrites no delivery"
    assert {delivery.attempt for delivery in deliveries(db, "pending")} == {0}
    silent_listener.close()


def test_a_low_limit_on_open_files_delays_sends_and_fails_none(db, settings, receiver, silent_listener):
    track_sales(db)
    for _ in range(20):
        subscribe_store(db, "greedy", url_of(silent_listener), max_concurrency=1000, timeout_ms=60_000)
    subscribe_store(db, "quiet", receiver.url)
    add_sales(db, "greedy", 1, 100)
    command = ["sh", "-c", 'ulimit -n 200 && exec "$0" -m rowcast.api.cli worker', sys.executable]
    with subprocess.Popen(command, env=environment_of(settings), stderr=subprocess.DEVNULL) as worker:
        try:
            wait_for(lambda: count(db, "rowcast.subscriber_states where slots <> '{}'") == 20)
            add_sales(db, "quiet", 101, 200)
            wait_for(lambda: len(deliveries(db, "delivered")) == 100)
        finally:
            worker.kill()
    assert {(each.status, each.attempt) for each in deliveries(db)} == {("delivered", 1), ("pending", 0)}


def test_two_workers_share_a_subscription_within_its_concurrency(db, make_receiver, make_worker):
    lock, in_flight, most, go_on = threading.Lock(), set(), [], threading.Event()

    def respond(request):
        with lock:
            in_flight.add(request.headers["webhook-id"])
            most.append(len(in_flight))
        go_on.wait(0.1)
        with lock:
            in_flight.remove(request.headers["webhook-id"])
        return 200

    receiver = make_receiver(respond)
    subscription = subscribe(db, receiver.url, max_concurrency=6)
    make_worker(), make_worker()
    add_orders(db, 1, 900)
    wait_for(lambda: [held for held, _ in state(db, subscription).slots.values()] == [3, 3])
    go_on.set()
    wait_for(lambda: len(deliveries(db, "delivered")) == 900)
    assert max(most) == 6
    assert sorted(order_ids(receiver)) == list(range(1, 901))


@pytest.mark.parametrize("change", ["pause", "delete", "erase"])
def test_deliveries_in_memory_obey_a_change(db, gated, make_worker, cli, change):
    subscription = subscribe(db, gated.url, max_concurrency=1)
    add_orders(db, 1)
    for total in range(4):
        db.execute("update orders set total = %s", (total,))
    worker = make_worker()
    gated.wait_for(1)
    wait_for(lambda: count(db, "rowcast.pending_deliveries where claimed_by is not null") == 5)

    if change == "erase":
        cli("erase", "order", "1")
    else:
        edit(db, subscription, "enabled = false" if change == "pause" else "deleted_at = now()")
    wait_for_renewals(db, 2)
    gated.gate.release(100)
    wait_for(lambda: state(db, subscription).slots == {})
    worker.stop()
    assert [
        request.json()["type"] for request in gated.requests if "erased" not in request.json()["type"]
    ] == ["order.created"]
