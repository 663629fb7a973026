import psycopg
import pytest
from msgspec.structs import replace

from rowcast.adapters.matching import rematcher
from tests.adapters.shop import add_orders, deliveries, edit, logged, order_ids, order_of, state, subscribe


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(rematcher, "EVENTS_IN_A_BATCH", 7)


def replay(db, subscription, after_id="0", before_id="8", **columns):
    values = {"subscriber_id": subscription.id, "after_id": after_id, "before_id": before_id, **columns}
    places = ", ".join(["%s"] * len(values))
    db.execute(f"insert into rowcast.replays ({', '.join(values)}) values ({places})", list(values.values()))


def test_a_pause_keeps_what_is_pending_and_skips_what_comes_meanwhile(db, receiver, settings, drain):
    subscription = subscribe(db, receiver.url)
    add_orders(db, 1)
    drain(replace(settings, hold=True))
    edit(db, subscription, "enabled = false")
    add_orders(db, 2)
    drain()
    assert (len(deliveries(db)), receiver.requests) == (1, [])

    add_orders(db, 3)
    edit(db, subscription, "enabled = true, missed_after = null")
    add_orders(db, 4)
    drain()
    assert sorted(order_ids(receiver)) == [1, 4]


def test_catching_up_delivers_each_missed_event_once_and_none_from_before_the_start(db, receiver, drain):
    add_orders(db, 1)
    subscription = subscribe(db, receiver.url, filter="data.id != 20")
    add_orders(db, 2)
    edit(db, subscription, "enabled = false")
    add_orders(db, 3, 30)
    drain()
    add_orders(db, 31)
    edit(db, subscription, "enabled = true")
    add_orders(db, 32)
    drain()
    add_orders(db, 33)
    drain()
    assert sorted(order_ids(receiver)) == [order for order in range(2, 34) if order != 20]
    assert state(db, subscription).missed_after is None


def test_catching_up_skips_events_that_were_matched_as_the_pause_began(db, receiver, drain):
    subscription = subscribe(db, receiver.url)
    add_orders(db, 1)
    drain()
    edit(db, subscription, "enabled = false, missed_after = '0'")
    add_orders(db, 2)
    edit(db, subscription, "enabled = true")
    drain()
    assert order_ids(receiver) == [1, 2]


def test_catching_up_keeps_an_ordered_subscription_in_order(db, receiver, drain):
    def count_up(totals):
        for total in totals:
            db.execute("update orders set total = %s", (total,))

    add_orders(db, 1)
    subscription = subscribe(db, receiver.url, ordered=True, enabled=False)
    count_up(range(20))
    drain()
    edit(db, subscription, "enabled = true")
    count_up(range(20, 30))
    drain()
    assert [request.json()["data"]["object"]["total"] for request in receiver.requests] == list(range(30))


def test_a_replay_makes_new_deliveries_for_a_range_from_before_the_start(db, receiver, drain):
    add_orders(db, 1, 30)
    subscription = subscribe(db, receiver.url)
    drain()
    events = logged(db, "order.created")
    replay(db, subscription, events[4].id, events[25].id)
    drain()
    assert sorted(order_ids(receiver)) == list(range(6, 26))

    receiver.requests.clear()
    replay(db, subscription, occurred_from=events[9].occurred_at, occurred_before=events[12].occurred_at)
    drain()
    assert sorted(order_ids(receiver)) == [10, 11, 12]
    assert len({delivery.id for delivery in deliveries(db)}) == 23


def test_a_replay_of_the_missing_passes_over_what_was_delivered(db, make_receiver, drain):
    receiver = make_receiver(lambda request: 400 if order_of(request) == 3 else 200)
    add_orders(db, 1)
    subscription = subscribe(db, receiver.url, retries=1)
    add_orders(db, 2, 3)
    drain()
    receiver.requests.clear()
    replay(db, subscription, only_missing=True)
    drain()
    assert sorted(order_ids(receiver)) == [1, 3]


def test_events_committed_before_a_pause_are_delivered_however_late_they_are_matched(db, receiver, drain):
    subscription = subscribe(db, receiver.url)
    for order in (1, 3, 5):
        add_orders(db, order)
        edit(db, subscription, "enabled = false")
        add_orders(db, order + 1)
        if order < 5:
            edit(db, subscription, "enabled = true, missed_after = null")
    drain()
    assert ([delivery.status for delivery in deliveries(db)], receiver.requests) == (["pending"] * 3, [])

    edit(db, subscription, "enabled = true, missed_after = null")
    drain()
    assert sorted(order_ids(receiver)) == [1, 3, 5]
    assert not db.execute("table rowcast.ended_periods").rowcount


@pytest.mark.parametrize(("resume", "expected"), [(", missed_after = null", [2]), ("", [1, 2])])
def test_a_write_counts_by_its_commit_and_not_by_its_start(
    db, database_url, receiver, drain, resume, expected
):
    subscription = subscribe(db, receiver.url)
    with psycopg.connect(database_url) as slow_writer:
        add_orders(slow_writer, 1)
        add_orders(db, 2)
        edit(db, subscription, "enabled = false")
    drain()
    edit(db, subscription, f"enabled = true{resume}")
    drain()
    assert sorted(order_ids(receiver)) == expected


def test_a_pause_during_catching_up_keeps_what_was_owed_in_order(db, receiver, drain):
    subscription = subscribe(db, receiver.url, ordered=True)
    add_orders(db, 1)
    edit(db, subscription, "enabled = false")
    for total in range(1, 21):
        db.execute("update orders set total = %s", (total,))
    drain()
    edit(db, subscription, "enabled = true")
    edit(db, subscription, "enabled = false")
    db.execute("update orders set total = 21")
    edit(db, subscription, "enabled = true, missed_after = null")
    db.execute("update orders set total = 22")
    drain()
    totals = [request.json()["data"]["object"]["total"] for request in receiver.requests]
    assert totals == [None, *range(1, 21), 22]
