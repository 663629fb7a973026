import asyncio

import psycopg
import pytest

from rowcast.adapters.jobs.housekeeping import tidy
from rowcast.adapters.postgres.database import open_database
from tests.adapters.shop import add_orders, deliveries, edit, logged, order_ids, state, subscribe
from tests.support.waiting import wait_for


@pytest.fixture
def other(database_url):
    """A second connection, whose transaction stays open until it is committed."""
    with psycopg.connect(database_url) as connection:
        yield connection


def types(receiver):
    return sorted(request.json()["type"] for request in receiver.requests)


def test_a_late_commit_holds_nothing_up_and_lands_after_the_cursor(db, other, receiver, worker):
    subscribe(db, receiver.url)
    add_orders(other, 1)
    add_orders(db, 2)
    receiver.wait_for(1)
    cursor = logged(db)[-1].id
    assert order_ids(receiver) == [2]

    other.commit()
    receiver.wait_for(2)
    assert [event.resource_id for event in logged(db) if event.id > cursor] == ["1"]


def test_a_subscription_starts_at_its_commit_even_with_the_matcher_behind(db, other, receiver, drain):
    add_orders(db, 1)
    add_orders(other, 2)
    with db.transaction():
        subscribe(db, receiver.url, ["*"])
        add_orders(db, 3)
    other.commit()
    add_orders(db, 4)
    drain()
    assert sorted(order_ids(receiver)) == [2, 3, 4]


def test_a_start_snapshot_is_kept_until_the_inbox_has_passed_it(db, receiver, settings, drain):
    async def run_tidy():
        async with open_database(settings) as database:
            await tidy(database)

    def snapshots():
        return db.execute("select count(start_snapshot) from rowcast.subscribers").fetchone()[0]

    add_orders(db, 1)
    subscribe(db, receiver.url)
    add_orders(db, 2)
    asyncio.run(run_tidy())
    assert snapshots() == 1
    drain()
    assert (order_ids(receiver), snapshots()) == ([2], 0)


def test_topics_filters_and_stores_pick_the_events(db, make_receiver, drain):
    db.execute("insert into rowcast.stores (id, name) values ('acme', 'Acme')")
    large, deleted, foreign = make_receiver(), make_receiver(), make_receiver()
    subscribe(db, large.url, filter="data.total > 100")
    subscribe(db, deleted.url, ["*.deleted", "order.deleted"])
    subscribe(db, foreign.url, store_id="acme")
    db.execute("insert into orders values (1, 'new', 100), (2, 'new', 100.000000000000000001)")
    db.execute("delete from orders where id = 1")
    with db.transaction():
        db.execute("select rowcast.set_store('acme')")
        add_orders(db, 3)
    drain()
    assert [order_ids(receiver) for receiver in (large, deleted, foreign)] == [[2], [1], [3]]


def test_a_store_is_made_by_its_first_event_without_waiting_for_a_transaction_that_makes_it(db, other, drain):
    other.execute("insert into rowcast.stores (id, name) values ('contested', 'x')")
    for store in ("fresh", "contested"):
        with db.transaction():
            db.execute("select rowcast.set_store(%s), rowcast.emit('shop.opened', '{}')", (store,))
    drain()
    assert len(logged(db, "shop.opened")) == 2
    other.rollback()
    drain()
    assert {row.id for row in db.execute("select id from rowcast.stores")} >= {"fresh", "contested"}


def test_an_edit_applies_from_the_next_match(db, receiver, worker):
    subscription = subscribe(db, receiver.url, filter="data.id == 1")
    add_orders(db, 1, 2)
    receiver.wait_for(1)
    edit(db, subscription, """filter = '"data.id == 4"'""")
    add_orders(db, 3, 4)
    receiver.wait_for(2)
    assert order_ids(receiver) == [1, 4]


def test_an_alias_is_one_more_event_and_does_not_chain(db, receiver, drain):
    add_orders(db, 1, 2)
    db.execute("update orders set status = 'paid' where id = 1")
    db.execute("""select rowcast.alias('order.paid', 'order.updated', 'data.status == "paid"')""")
    db.execute("select rowcast.alias('order.settled', 'order.paid')")
    subscribe(db, receiver.url)
    db.execute("update orders set status = 'paid' where id = 2")
    db.execute("update orders set status = 'sent' where id = 2")
    drain()

    assert types(receiver) == ["order.paid", "order.updated", "order.updated"]
    (paid,) = logged(db, "order.paid")
    source = logged(db, "order.updated")[1]
    assert paid.id > source.id
    same = ("data", "changed", "previous", "occurred_at", "resource_id", "transaction_id", "actor")
    assert [getattr(paid, name) for name in same] == [getattr(source, name) for name in same]


@pytest.mark.parametrize(
    ("url", "filter_", "reason"),
    [(None, "data.total = 1", "filter at position 11"), ("http://localhost/hook?key=hush", None, "url")],
)
def test_a_bad_subscription_from_sql_is_disabled_and_catches_up_when_mended(
    db, receiver, drain, url, filter_, reason
):
    call = "select * from rowcast.subscribe('crm', '{order.*}', %s, filter => %s)"
    subscription = db.execute(call, (url or receiver.url, filter_)).fetchone()
    add_orders(db, 1)
    drain()
    assert not state(db, subscription).enabled
    assert reason in state(db, subscription).disabled_reason
    assert "hush" not in str(logged(db))
    assert not deliveries(db)

    db.execute(call, (receiver.url, None))
    drain()
    assert order_ids(receiver) == [1]


def test_an_alias_with_a_bad_filter_is_disabled_and_matches_nothing(db, drain):
    db.execute("select rowcast.alias('order.paid', 'order.created', 'status && 1')")
    add_orders(db, 1)
    drain()
    assert "Invalid filter" in db.execute("select disabled_reason from rowcast.aliases").fetchone()[0]
    assert [event.type for event in logged(db)] == ["order.created"]


def test_a_key_too_long_for_an_index_does_not_block_the_log(db, receiver, drain):
    db.execute("create table files (path text); select rowcast.track('files', key => '{path}')")
    subscribe(db, receiver.url, ["files.*", "order.*"], ordered=True)
    db.execute("insert into files select string_agg(md5(n::text), '') from generate_series(1, 400) n")
    add_orders(db, 1)
    drain()
    assert types(receiver) == ["files.created", "order.created"]


def test_subscription_events_hold_no_credentials(db, drain):
    subscription = subscribe(
        db, "https://user:hush@crm.example.com/hook?key=hush#hush", ["never.sent"], headers={"X-Key": "hush"},
        bearer="hush", secret="hush" * 16,
    )  # fmt: skip
    edit(db, subscription, "name = 'renamed', secret = 'hush-2'")
    edit(db, subscription, "name = 'renamed'")
    edit(db, subscription, "enabled = false")
    edit(db, subscription, "deleted_at = now()")
    drain()
    events = logged(db)
    assert [(event.type, event.changed) for event in events] == [
        ("subscription.created", []),
        ("subscription.updated", ["name", "target"]),
        ("subscription.updated", ["enabled"]),
        ("subscription.deleted", []),
    ]
    assert events[0].data["target"]["url"] == "https://crm.example.com/hook"
    assert "hush" not in str(events) + str(db.execute("select * from rowcast.subscribers").fetchall())


def test_writers_ring_only_while_the_listener_sleeps(db, other, database_url, receiver, worker):
    def listener_sleeps():
        return db.execute(
            """select from pg_locks where (classid, objid, mode) = (1919907683, 1, 'ExclusiveLock')
               and database = (select oid from pg_database where datname = current_database())"""
        ).rowcount

    subscribe(db, receiver.url)
    with psycopg.connect(database_url, autocommit=True) as eavesdropper:
        eavesdropper.execute("listen rowcast_inbox")

        def rings():
            db.execute("notify rowcast_inbox, 'end'")
            notifications = eavesdropper.notifies(timeout=30)
            count = sum(1 for _ in iter(lambda: next(notifications).payload, "end"))
            notifications.close()
            return count

        orders = iter(range(1, 1000))
        wait_for(lambda: listener_sleeps() and (add_orders(db, next(orders)) or rings()))

        # An open transaction that has written silently keeps the listener awake.
        wait_for(
            lambda: other.execute("select pg_try_advisory_xact_lock_shared(1919907683, 1)").fetchone()[0]
        )
        add_orders(db, 1000)
        assert rings() == 0
        wait_for(lambda: 1000 in order_ids(receiver))
