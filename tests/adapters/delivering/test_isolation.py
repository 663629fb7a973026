"""Trouble with one subscriber stops no other, and leaves no work behind."""

import threading

import psycopg
import pytest
from msgspec.structs import replace
from psycopg.conninfo import make_conninfo
from psycopg.rows import namedtuple_row

from rowcast.adapters.delivering.lease import Lease
from rowcast.adapters.postgres.migrator import migrate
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
from tests.support.waiting import wait_for


def test_bytes_with_no_unicode_form_in_a_store_or_a_subscription(make_database, settings, receiver, drain):
    url = make_conninfo(make_database("template0 encoding 'SQL_ASCII' locale 'C'"), client_encoding="UTF8")
    migrate(url)
    with psycopg.connect(url, autocommit=True, row_factory=namedtuple_row) as db:
        track_sales(db)
        subscribe_store(db, "good", receiver.url)
        db.execute(
            """select from convert_from('\\x61e9', 'SQL_ASCII') odd,
                           rowcast.subscribe(odd, '{sale.*}', %s, 'data.a != "' || odd || '"', 'odd')""",
            (receiver.url,),
        )
        db.execute(
            "insert into sales values (1, convert_from('\\x61e9', 'SQL_ASCII')), (2, 'odd'), (3, 'good')"
        )
        add_sales(db, "good", 4)
    drain(replace(settings, database_url=url))
    assert sorted(order_ids(receiver)) == [2, 3, 4]


def test_a_courier_that_cannot_be_opened_fails_its_own_deliveries(db, receiver, drain):
    subscribe(db, receiver.url)
    db.execute(
        """insert into rowcast.subscribers (id, kind, store_id, name, topics, actions, retries)
           values (rowcast.new_id(), 'flow', 'default', 'odd', '{order.*}', '[{"type": "unknown"}]', 1)"""
    )
    add_orders(db, 1)
    drain()
    assert {(each.status, each.error) for each in deliveries(db)} == {
        ("delivered", None),
        ("failed", "internal"),
    }


def test_a_stray_notification_is_ignored(db, receiver, worker, caplog):
    subscribe(db, receiver.url, ordered=True)
    for order, payload in enumerate(["", "[1]", '["nobody", "webhook", null]', ""], start=1):
        add_orders(db, order)
        receiver.wait_for(order)
        db.execute("select pg_notify('rowcast_due', %s)", (payload,))
    assert "A job failed" not in caplog.text


def test_a_locked_subscriber_and_a_missing_event_strand_no_claim(
    db, database_url, settings, receiver, drain, make_worker, monkeypatch
):
    locked = subscribe(db, receiver.url)
    subscribe(db, receiver.url)
    add_orders(db, 1, 3)
    drain(replace(settings, hold=True))
    db.execute(
        """update rowcast.pending_deliveries set event_id = '0'
           where id = (select min(id) from rowcast.pending_deliveries where subscriber_id = %s)""",
        (locked.id,),
    )
    abandon = Lease.abandon

    async def abandon_while_locked(*arguments):
        monkeypatch.setattr(Lease, "abandon", abandon)
        with psycopg.connect(database_url) as other:
            other.execute("select from rowcast.subscriber_states for no key update")
            await abandon(*arguments)

    monkeypatch.setattr(Lease, "abandon", abandon_while_locked)
    make_worker()
    wait_for(lambda: not deliveries(db, "pending"))
    assert (len(receiver.requests), [each.error for each in deliveries(db, "failed")]) == (5, ["missing"])


def test_a_pause_costs_few_statements(db, receiver, make_worker, monkeypatch):
    reports, record = [], Lease.record
    monkeypatch.setattr(
        Lease, "record", lambda lease, report: reports.append(report) or record(lease, report)
    )
    subscription = subscribe(db, receiver.url)
    make_worker()
    add_orders(db, 1)
    receiver.wait_for(1)
    edit(db, subscription, "enabled = false")
    wait_for(lambda: deliveries(db, "delivered") and state(db, subscription).slots == {})
    assert len(reports) < 10


@pytest.mark.parametrize("rate_limit", [0.8, 20])
def test_a_rate_limit_does_not_wait_for_the_last_answer(db, make_receiver, worker, rate_limit):
    answer = threading.Event()
    receiver = make_receiver(lambda request: answer.wait(60) and 200)
    subscribe(db, receiver.url, rate_limit=rate_limit, timeout_ms=60_000)
    add_orders(db, 1, 2)
    try:
        assert len(receiver.wait_for(2)) == 2
    finally:
        answer.set()
