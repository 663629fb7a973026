"""`history`, `state_at` and the events view."""

import pytest
from psycopg import errors


@pytest.fixture(autouse=True)
def table(db):
    db.execute(
        """create table orders (id text primary key, status text, token text, seen int);
           select rowcast.track('orders', 'order', ignore => '{seen}'),
           rowcast.alias('order.touched', 'order.*')"""
    )


def write(db, statement):
    db.execute(statement)
    return db.execute("select clock_timestamp()").fetchone()[0]


def state_at(db, at, id="1", resource="order", store=None):
    return (
        db.execute("select rowcast.state_at(%s, %s, %s, %s)", (resource, id, at, store)).fetchone().state_at
    )


def test_history_is_one_resources_events_without_aliases(db, drain):
    long = "x" * 300
    db.execute("insert into orders (id) values (%s), (%s)", (long + "1", long + "2"))
    db.execute("update orders set status = 'paid'")
    db.execute("select rowcast.emit('order.noted', resource_id => %s)", (long + "1",))
    db.execute("select rowcast.set_store('acme'); delete from orders")
    drain()
    events = db.execute("select * from rowcast.history('order', %s)", (long + "1",)).fetchall()
    assert [(e.type, e.previous, e.table) for e in events] == [
        ("order.created", {}, "public.orders"),
        ("order.updated", {"status": None}, "public.orders"),
        ("order.noted", {}, None),
    ]
    query = "select type from rowcast.history('order', %s, store => 'acme')"
    assert db.execute(query, (long + "1",)).fetchall() == [("order.deleted",)]


def test_state_at_follows_the_row_through_time(db, drain):
    before = write(db, "select")
    created = write(db, "insert into orders values ('1', 'open', null, 1)")
    paid = write(
        db, "update orders set status = 'paid', token = 'x'; select rowcast.emit('order.noted', '{}', '1')"
    )
    deleted = write(db, "delete from orders")
    again = write(db, "insert into orders values ('1', 'again')")
    emptied = write(db, "select rowcast.set_store('other'); truncate orders")
    drain()
    assert [state_at(db, at) for at in (created, paid, deleted, again, emptied)] == [
        {"id": "1", "status": "open"},
        {"id": "1", "status": "paid"},
        None,
        {"id": "1", "status": "again"},
        None,
    ]
    with pytest.raises(errors.NoDataFound):
        state_at(db, before)


def test_state_at_refuses_to_guess(db, drain):
    cut = write(db, "insert into orders values ('1', repeat('x', 40000))")
    db.execute(
        "create table v (id int primary key) partition by range (id); "
        "create table part partition of v default"
    )
    partly = write(db, "select rowcast.track('v'); insert into v values (1); truncate part")
    drain()
    with pytest.raises(errors.DataException, match="was cut"):
        state_at(db, cut)
    with pytest.raises(errors.DataException, match="partition"):
        state_at(db, partly, resource="v")


def test_truncating_a_table_leaves_others_of_its_resource(db, drain):
    db.execute("create table archive (id text primary key); select rowcast.track('archive', 'order')")
    at = write(db, "insert into orders values ('1'); truncate archive")
    drain()
    assert state_at(db, at) == {"id": "1", "status": None}


def test_a_composite_key_may_be_typed_with_any_spacing(db, drain):
    db.execute("create table lines (a int, b text, primary key (a, b)); select rowcast.track('lines')")
    at = write(db, "insert into lines values (1, 'x')")
    drain()
    assert state_at(db, at, '[1,"x"]', "lines") == state_at(db, at, '[1, "x"]', "lines") == {"a": 1, "b": "x"}
