import asyncio
import threading
from email.utils import formatdate
from itertools import pairwise

import pytest
from msgspec.structs import replace

from rowcast.adapters.delivering.lease import Lease
from tests.adapters.shop import add_orders, deliveries, edit, logged, order_ids, order_of, state, subscribe
from tests.support.waiting import wait_for


def test_the_sixth_failure_makes_a_dead_letter_that_can_be_retried(db, make_receiver, worker):
    receiver = make_receiver(lambda request: 500)
    subscription = subscribe(db, receiver.url)
    add_orders(db, 1)
    (dead,) = wait_for(lambda: deliveries(db, "failed"))
    assert (dead.attempt, dead.error, dead.response_status, dead.next_attempt_at) == (
        6,
        "http_500",
        500,
        None,
    )
    assert [request.headers["webhook-id"] for request in receiver.requests] == [dead.id] * 6
    assert all(later.at - earlier.at >= 0.1 for earlier, later in pairwise(receiver.requests))
    assert state(db, subscription).failure_count == 6
    assert not logged(db, "delivery.failed")

    receiver.respond = lambda request: 204
    db.execute("select rowcast.retry_deliveries(%s)", ([dead.id],))
    (delivered,) = wait_for(lambda: deliveries(db, "delivered"))
    assert (delivered.id, delivered.attempt, delivered.error) == (dead.id, 1, None)
    (earlier,) = db.execute("select earlier_attempts from rowcast.finished_deliveries").fetchone()
    assert [(attempt["responseStatus"], attempt["error"]) for attempt in earlier] == [(500, "http_500")] * 6
    assert state(db, subscription).failure_count == 0


def test_the_first_retry_is_due_after_a_minute(db, make_receiver, settings, drain):
    subscribe(db, make_receiver(lambda request: 302).url)
    add_orders(db, 1)
    drain(replace(settings, retry_schedule=type(settings)().retry_schedule))
    (pending,) = deliveries(db)
    assert (pending.status, pending.attempt, pending.error) == ("pending", 1, "redirect")
    assert (pending.next_attempt_at - pending.last_attempt_at).total_seconds() >= 60


def test_a_dead_letter_is_announced_to_those_who_name_it_and_never_loops(db, make_receiver, drain):
    broken, everything = make_receiver(lambda request: 400), make_receiver()
    subscription = subscribe(db, broken.url, ["order.*", "delivery.failed"], retries=1)
    subscribe(db, everything.url, ["*", "delivery.*"])
    add_orders(db, 1)
    drain()
    (announcement,) = logged(db, "delivery.failed")
    assert announcement.actor == "system:rowcast"
    assert (announcement.data["subscriptionId"], announcement.data["error"]) == (subscription.id, "http_400")
    assert [delivery.event_type for delivery in deliveries(db, "failed")] == [
        "order.created",
        "delivery.failed",
    ]
    assert [request.json()["type"] for request in everything.requests] == ["order.created"]


def test_an_outage_is_probed_while_the_backlog_keeps_its_attempts(db, make_receiver, worker):
    receiver = make_receiver(lambda request: 503)
    subscription = subscribe(db, receiver.url)
    add_orders(db, 1, 1000)
    wait_for(lambda: db.execute("select from rowcast.subscriber_states where probe_count >= 2").rowcount)
    probes = receiver.requests[-2:]
    assert probes[1].at - probes[0].at >= 2
    assert len(receiver.requests) < 50
    assert max(delivery.attempt for delivery in deliveries(db)) == 1

    receiver.respond = lambda request: 200
    wait_for(lambda: len(deliveries(db, "delivered")) == 1000)
    assert state(db, subscription).enabled
    assert state(db, subscription).outage_events == []


def test_events_that_always_meet_a_500_do_not_hold_up_the_rest(db, make_receiver, settings, make_worker):
    receiver = make_receiver(lambda request: 500 if order_of(request) <= 5 else 200)
    subscription = subscribe(db, receiver.url, max_concurrency=1, retries=100)
    make_worker()
    add_orders(db, 1, 5)
    wait_for(lambda: len(state(db, subscription).outage_events) == 5)
    add_orders(db, 6, 50)
    wait_for(lambda: len(deliveries(db, "delivered")) == 45)


def test_rejected_events_do_not_slow_the_rest(db, make_receiver, settings, drain):
    receiver = make_receiver(lambda request: 400 if order_of(request) <= 100 else 200)
    subscribe(db, receiver.url)
    add_orders(db, 1, 200)
    drain(replace(settings, retry_schedule=(60,)))
    assert sorted(order_ids(receiver)) == list(range(1, 201))
    assert len(deliveries(db, "delivered")) == 100


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_pauses_the_whole_subscription(db, make_receiver, worker, as_date):
    def respond(request):
        if len(receiver.requests) > 1:
            return 200
        receiver.until = int(request.at) + 3 if as_date else request.at + 2
        return 429, {"Retry-After": formatdate(receiver.until, usegmt=True) if as_date else "2"}, b""

    receiver = make_receiver(respond)
    subscribe(db, receiver.url, max_concurrency=1)
    add_orders(db, 1, 3)
    receiver.wait_for(1)
    add_orders(db, 4)
    wait_for(lambda: len(deliveries(db, "delivered")) == 4)
    assert receiver.requests[1].at >= receiver.until


def test_twenty_failures_disable_only_once_they_span_the_set_time(db, make_receiver, settings, drain):
    subscription = subscribe(db, make_receiver(lambda request: 404).url, retries=1, max_concurrency=1)
    add_orders(db, 1, 25)
    drain()
    assert state(db, subscription).enabled

    db.execute("update rowcast.subscriber_states set failing_since = now() - interval '12 hours'")
    add_orders(db, 26, 30)
    drain()
    assert state(db, subscription).disabled_reason == "26 failures in a row; last status: 404."
    assert len(deliveries(db, "pending")) == 4
    (event,) = logged(db, "subscription.updated")
    assert (event.actor, event.changed) == ("system:rowcast", ["disabledReason", "enabled"])


def test_the_count_alone_can_disable(db, make_receiver, settings, drain):
    receiver = make_receiver(lambda request: 404)
    subscription = subscribe(db, receiver.url, retries=1, max_concurrency=1)
    add_orders(db, 1, 25)
    drain(replace(settings, disable_after=0))
    assert (len(receiver.requests), state(db, subscription).enabled) == (20, False)


def test_the_failure_that_disables_is_counted_even_if_it_comes_during_a_report(
    db, make_receiver, drain, monkeypatch
):
    reporting, renew = threading.Event(), Lease.renew

    async def slow_report(*arguments):
        if receiver.requests:
            reporting.set()
            await asyncio.sleep(0.2)
        return await renew(*arguments)

    monkeypatch.setattr(Lease, "renew", slow_report)
    receiver = make_receiver(lambda request: reporting.wait(10) and 410)
    subscription = subscribe(db, receiver.url)
    add_orders(db, 1)
    drain()
    assert (state(db, subscription).enabled, state(db, subscription).failure_count) == (False, 1)


def test_one_410_disables_and_re_enabling_loses_nothing(db, make_receiver, worker):
    receiver = make_receiver(lambda request: 410)
    subscription = subscribe(db, receiver.url)
    add_orders(db, 1)
    assert "410" in wait_for(lambda: state(db, subscription).disabled_reason)
    add_orders(db, 2)
    wait_for(lambda: len(logged(db, "order.%")) == 2)
    assert len(deliveries(db)) == 1

    receiver.respond = lambda request: 200
    edit(db, subscription, "enabled = true")
    wait_for(lambda: len(deliveries(db, "delivered")) == 2)
    assert state(db, subscription)[:4] == (True, None, None, 0)


def test_a_last_failure_in_flight_does_not_undo_a_manual_retry(db, make_receiver, worker):
    retried = threading.Event()

    def respond(request):
        if len(receiver.requests) == 2:
            retried.wait(30)
        return 500 if len(receiver.requests) <= 2 else 200

    receiver = make_receiver(respond)
    subscribe(db, receiver.url, retries=2)
    add_orders(db, 1)
    receiver.wait_for(2)
    db.execute("select rowcast.retry_deliveries(array(select id from rowcast.pending_deliveries))")
    retried.set()
    wait_for(lambda: deliveries(db, "delivered"))


def test_what_a_deleted_subscription_was_owed_fails_as_missing(db, make_receiver, settings, drain):
    subscription = subscribe(db, make_receiver(lambda request: 500).url)
    add_orders(db, 1)
    drain(replace(settings, retry_schedule=(60,)))
    edit(db, subscription, "deleted_at = now()")
    drain()
    assert [(delivery.status, delivery.error) for delivery in deliveries(db)] == [("failed", "missing")]


def test_a_delivery_whose_event_is_gone_fails_as_missing(db, receiver, settings, drain):
    subscribe(db, receiver.url)
    add_orders(db, 1, 2)
    drain(replace(settings, hold=True))
    db.execute("delete from rowcast.event_log where resource_id = '1'")
    drain()
    assert [(d.status, d.error) for d in deliveries(db)] == [("failed", "missing"), ("delivered", None)]


def test_an_edit_does_not_lift_a_pause_that_the_endpoint_asked_for(db, make_receiver, worker):
    def respond(request):
        edit(db, subscription, "name = 'renamed'")
        return 429, {"Retry-After": "600"}, b""

    subscription = subscribe(db, make_receiver(respond).url)
    add_orders(db, 1)
    wait_for(lambda: state(db, subscription).failure_count)
    assert db.execute("select resume_at > now() + '9 minutes' from rowcast.subscriber_states").fetchone()[0]
