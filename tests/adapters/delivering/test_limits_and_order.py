import socket
import threading
from collections import defaultdict

import pytest

from tests.adapters.shop import add_orders, deliveries, order_ids, order_of, subscribe
from tests.support.waiting import wait_for


@pytest.fixture
def two_workers(make_worker):
    return make_worker(), make_worker()


@pytest.fixture
def trickling_url():
    """Answers one byte of a status line every half second, and never finishes."""
    done, connections = threading.Event(), []

    def trickle():
        while not done.wait(0.5):
            try:
                while True:
                    connections.append(server.accept()[0])
            except BlockingIOError:
                for connection in connections[:]:
                    try:
                        connection.send(b"H")
                    except OSError:
                        connections.remove(connection)
                        connection.close()

    with socket.create_server(("127.0.0.1", 0), backlog=1024) as server:
        server.setblocking(False)
        thread = threading.Thread(target=trickle)
        thread.start()
        yield f"http://127.0.0.1:{server.getsockname()[1]}/"
        done.set()
        thread.join()
    for connection in connections:
        connection.close()


def totals(receiver):
    by_order = defaultdict(list)
    for request in receiver.requests:
        by_order[order_of(request)].append(request.json()["data"]["object"]["total"])
    return by_order


def test_max_concurrency_is_reached_and_never_passed_across_workers(db, make_receiver, two_workers):
    together, room, overflows = threading.Barrier(3, timeout=30), threading.Semaphore(3), []

    def respond(request):
        if not room.acquire(blocking=False):
            overflows.append(request)
            return 200
        together.wait()
        room.release()
        return 200

    subscribe(db, make_receiver(respond).url, max_concurrency=3)
    for first in range(1, 60, 6):
        add_orders(db, first, first + 5)
    wait_for(lambda: len(deliveries(db, "delivered")) == 60)
    assert not overflows


def test_the_rate_limit_holds_across_workers(db, receiver, two_workers):
    subscribe(db, receiver.url, rate_limit=20)
    for first in range(1, 31, 5):
        add_orders(db, first, first + 4)
    wait_for(lambda: len(deliveries(db, "delivered")) == 30)
    starts = sorted(delivery.last_attempt_at.timestamp() for delivery in deliveries(db))
    assert starts[-1] - starts[0] >= 28 / 20


def test_drain_waits_out_a_rate_limit(db, receiver, drain):
    subscribe(db, receiver.url, rate_limit=100)
    add_orders(db, 1, 80)
    drain()
    assert len(receiver.requests) == 80


def test_trickling_endpoints_time_out_and_hold_up_no_healthy_one(worker, db, receiver, trickling_url):
    for _ in range(19):
        subscribe(db, trickling_url, timeout_ms=5000, retries=1, max_concurrency=8)
    add_orders(db, 1, 50)
    leased = "select from rowcast.subscriber_states where slots <> '{}'"
    wait_for(lambda: db.execute(leased).rowcount == 19)

    subscribe(db, receiver.url)
    add_orders(db, 51)
    receiver.wait_for(1)
    assert not deliveries(db, "failed"), "the healthy endpoint was served only after a timeout"

    failed = wait_for(lambda: len(found := deliveries(db, "failed")) >= 19 * 8 and found)
    assert {delivery.error for delivery in failed} == {"timeout"}
    assert min(delivery.duration_ms for delivery in failed) >= 4990


def test_a_failed_delivery_holds_back_its_own_resource_alone(db, make_receiver, two_workers):
    def respond(request):
        other_is_through = totals(receiver)[2] == [1, 2, 3]
        return 200 if order_of(request) == 2 or (other_is_through and len(totals(receiver)[1]) > 1) else 400

    receiver = make_receiver(respond)
    add_orders(db, 1, 2)
    subscribe(db, receiver.url, ordered=True, retries=1000)
    for total in (1, 2, 3):
        db.execute("update orders set total = %s", (total,))
    wait_for(lambda: len(deliveries(db, "delivered")) == 6)
    *first, second, third = totals(receiver)[1]
    assert (set(first), second, third) == ({1}, 2, 3)
    assert len(first) >= 2


def test_the_line_moves_on_past_a_dead_letter(db, make_receiver, worker):
    receiver = make_receiver(lambda request: 400 if request.json()["data"]["object"]["total"] == 1 else 200)
    add_orders(db, 1)
    subscribe(db, receiver.url, ordered=True, retries=2)
    for total in (1, 2, 3):
        db.execute("update orders set total = %s", (total,))
    receiver.wait_for(4)
    assert totals(receiver)[1] == [1, 1, 2, 3]


def test_a_long_line_behind_one_failure_hides_no_other_resource(db, make_receiver, settings, drain):
    receiver = make_receiver(lambda request: 400 if order_of(request) == 1 else 200)
    add_orders(db, 1)
    subscribe(db, receiver.url, ordered=True, retry_strategy="exponential")
    db.execute("do $$ begin for n in 1..1500 loop update orders set total = n; end loop; end $$")
    add_orders(db, 2)
    drain()
    assert order_ids(receiver) == [1, 2]
