from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from psycopg import errors
from ulid import ULID

from tests.support.waiting import wait_for

URL = "https://crm.example.com/hook"


def subscribe(connection, name="crm", url=URL, filter=None, store=None):
    query = "select * from rowcast.subscribe(%s, '{order.*}', %s, filter => %s, store => %s)"
    return connection.execute(query, (name, url, filter, store)).fetchone()


def test_new_ids_are_ulids_of_the_present(db):
    ids = [row.new_id for row in db.execute("select rowcast.new_id() from generate_series(1, 200)")]
    assert len(set(ids)) == 200
    assert all(abs(ULID.from_str(id).datetime - datetime.now(UTC)) < timedelta(minutes=5) for id in ids)


def test_an_emitted_event_is_bounded_and_has_no_table(db, take):
    db.execute(
        "select rowcast.emit('site.published', jsonb_build_object('v', repeat('x', 40000)), "
        "resource_id => 'main')"
    )
    (event,) = take()
    assert (event.resource, event.resource_id, event.table_name) == ("site", "main", None)
    assert (event.data, event.truncated) == ({"v": "x" * 1000}, True)


def test_bad_arguments_are_named(db, take):
    db.execute(
        "create table orders (); select rowcast.track('orders'), rowcast.emit('orders.paid'), "
        "rowcast.emit('x.created')"
    )
    for call, field in [
        ("emit('orders.created')", "type"),
        ("emit('subscription.deleted')", "type"),
        ("emit('Order.Paid')", "type"),
        ("emit(E'a.b\\n')", "type"),
        ("emit(null)", "type"),
        ("emit('a.' || repeat('b', 199))", "type"),
        ("emit('a.b', '[1]')", "data"),
        ("emit('a.b', '{}', repeat('1', 1001))", "resource_id"),
        ("append_event('default', 'a.b', null, '{}', bus_topic => repeat('x', 201))", "topic"),
        ("alias('orders.updated', 'orders.created')", "type"),
        ("alias('orders.paid', 'ord*.created')", "topic"),
        ("alias('orders.paid', 'orders.*', '{oops')", "filter"),
        ("alias('orders.paid', 'orders.*', repeat('x', 2001))", "filter"),
        ("""alias('a.b', 'a.*', '{"a":' || repeat('[', 990) || repeat(']', 990) || '}')""", "filter"),
        ("subscribe('', '{a.*}', 'x')", "name"),
        ("subscribe('a', '{}', 'x')", "topics"),
        ("subscribe('a', '{a.*, order}', 'x')", "topics"),
        ("subscribe('a', '{*.snapshot}', 'x')", "topics"),
        ("subscribe('a', '{a.*}', null)", "url"),
        ("subscribe('a', '{a.*}', 'x', store => '')", "store"),
    ]:
        with pytest.raises(errors.InvalidParameterValue) as caught:
            db.execute(f"select rowcast.{call}")
        assert caught.value.diag.column_name == field, call
    assert [e.type for e in take()] == ["orders.paid", "x.created"]


def test_an_alias_can_be_replaced_and_removed(db, drain):
    for change in [
        "alias('order.big', 'order.placed', 'data.total > 100')",
        """alias('order.big', 'order.placed', '{"total": {"gt": 10}}')""",
        "unalias('order.big')",
    ]:
        db.execute(f"select rowcast.{change}")
        db.execute("""select rowcast.emit('order.placed', '{"total": 50}')""")
        drain()
    types = [row.type for row in db.execute("select type from rowcast.events order by id")]
    assert types == ["order.placed", "order.placed", "order.big", "order.placed"]


def test_subscribing_again_updates_the_same_subscription(db, take):
    first = subscribe(db)
    assert len(bytes.fromhex(first.secret)) == 32
    assert subscribe(db) == subscribe(db, filter="data.total > 1") == first
    assert subscribe(db, store="acme").id != first.id
    assert [e.type for e in take()] == [
        "subscription.created",
        "subscription.updated",
        "subscription.created",
    ]


@pytest.mark.parametrize("fault", [{"filter": "total = 1"}, {"url": "ftp://crm.example.com"}], ids=str)
def test_mending_a_subscription_enables_it_again(db, drain, fault):
    def state():
        drain()
        return db.execute(
            "select enabled, disabled_reason is not null as why from rowcast.subscribers"
        ).fetchone()

    subscribe(db, **fault)
    assert state() == (False, True)
    subscribe(db, **fault)
    assert state() == (False, True)
    subscribe(db)
    assert state() == (True, False)
    db.execute("update rowcast.subscribers set enabled = false")
    subscribe(db, filter="true")
    assert state() == (False, False)


def test_the_limit_is_a_setting_and_counts_one_store(db):
    for n in range(20):
        subscribe(db, str(n))
    with pytest.raises(errors.ConfigurationLimitExceeded, match="limit of 20"):
        subscribe(db)
    assert subscribe(db, "0")
    assert subscribe(db, store="acme")
    db.execute("set rowcast.max_subscriptions = 21")
    assert subscribe(db)


def test_racing_subscribers_get_one_subscription(db, connect):
    rival = connect()
    waiting = f"select pg_blocking_pids({rival.info.backend_pid}) <> '{{}}'"
    with ThreadPoolExecutor() as pool:
        with db.transaction():
            first = subscribe(db, store="new")
            second = pool.submit(subscribe, rival, store="new")
            wait_for(lambda: db.execute(waiting).fetchone()[0])
        assert second.result() == first


def test_a_snapshot_that_misses_a_rival_makes_no_duplicate(db, connect):
    rival = connect()
    rival.execute("begin isolation level repeatable read; select 1")
    subscribe(db)
    with pytest.raises(errors.SerializationFailure):
        subscribe(rival)
