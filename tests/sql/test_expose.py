"""What `expose` refuses, and what a later migration breaks."""

import pytest
from psycopg import errors

from tests.adapters.exposing import expose

SHOP = """
create table orders (id int primary key, shop text, status text, cost numeric, card text, password text);
create table lines (id int primary key, order_id int references orders);
create table visits (path text);
create table tags (id int primary key);
select rowcast.track('orders', resource => 'order', store_column => 'shop', exclude => '{card}');
select rowcast.track('lines', resource => 'line', store_via => 'order_id');
select rowcast.track('visits', resource => 'visit'), rowcast.track('tags', resource => 'tag');
create view payloads as select id, shop as store_id, 1 as extra, card from orders;
create view keyless as select shop as store_id, 1 as extra from orders;
create view storeless as select id, 1 as extra from orders;
select rowcast.alias('order.paid', 'order.updated'), rowcast.alias('thing.made', '*.created');
"""
REFUSALS = [
    ("fields", "has no column statsu", {"fields": ["statsu"]}),
    ("fields", "has no column extra", {"fields": ["extra"], "topic": "order.paid"}),
    ("fields", "card of public.orders is hidden", {"fields": ["card"]}),
    ("fields", "card of public.orders is hidden", {"fields": ["card"], "lookup": "payloads"}),
    ("fields", "password of public.orders is hidden", {"fields": ["password"], "topic": "order.refunded"}),
    ("fields", "at least one", {"fields": []}),
    ("fields", "no null", {"fields": ["id", None]}),
    ("key", "cost is not one of the fields", {"key": "cost"}),
    ("type", "not an event type", {"type_": "Order.Paid"}),
    ("type", "not an event type", {"type_": None}),
    ("type", "taken by one of Rowcast's", {"type_": "test.ping"}),
    ("type", "taken by one of Rowcast's", {"type_": "subscription.created"}),
    ("type", "would miss it", {"type_": "order.snapshot", "topic": "order.snapshot"}),
    ("type", "taken by an exposure of tag.*", {"type_": "tag.changed"}),
    ("topic", "could never match", {"topic": "order"}),
    ("topic", "any resource", {"topic": "*"}),
    ("topic", "any resource", {"topic": "thing.made"}),
    ("topic", "No tracked table has the resource orders", {"topic": "orders.created"}),
    ("topic", "own events", {"topic": "delivery.failed"}),
    ("filter", "not valid JSON", {"filter": "{"}),
    ("description", "at most 1000", {"description": "x" * 1001}),
    ("lookup", "no view nothing", {"lookup": "nothing"}),
    ("lookup", "no view", {"lookup": "a.b.c.d; drop table orders"}),
    ("lookup", "no view", {"lookup": "a b"}),
    ("lookup", "keyless has no column id", {"lookup": "keyless"}),
    ("lookup", "storeless has no column store_id", {"lookup": "storeless"}),
    ("lookup", "no column store_id", {"lookup": "storeless", "topic": "line.*", "fields": ["extra"]}),
    ("lookup", "visits has none", {"lookup": "payloads", "topic": "visit.*", "fields": ["path"]}),
    ("lookup", "no tracked table", {"lookup": "payloads", "topic": "invoice.sent"}),
    ("lookup", "not the application's own", {"lookup": "rowcast.subscribers", "topic": "tag.*"}),
]


def faults(db):
    return [
        row.problem for row in db.execute("select f.* from rowcast.exposures e, rowcast.exposure_faults(e) f")
    ]


def test_each_refusal_names_its_argument(db):
    db.execute(SHOP)
    expose(db, "tag.changed", "tag.*", ["id", "extra"], lookup="storeless")
    for argument, words, mistake in REFUSALS:
        with pytest.raises(errors.InvalidParameterValue) as refusal:
            expose(db, **mistake)
        assert (refusal.value.diag.column_name, words in refusal.value.diag.message_primary) == (
            argument,
            True,
        ), mistake

    notices = []
    db.add_notice_handler(lambda notice: notices.append(notice.message_primary))
    for topic in ("order.update", "order.updated", "order.paid"):
        expose(db, topic=topic)
    assert [text.split(" has ")[0] for text in notices] == ["No event order.update"]

    # The public namespace is apart from the tables' own types, and repeating a declaration writes nothing.
    expose(db, "order.created", "order.created", ["id", "extra"], lookup="payloads")
    changes = db.execute("table rowcast.change_feed").fetchall()
    expose(db, "order.created", "order.created", ["id", "extra", "id"], lookup="public.payloads")
    assert db.execute("table rowcast.change_feed").fetchall() == changes
    assert faults(db) == []
    assert [db.execute("select rowcast.unexpose('order.created')").fetchone()[0] for _ in range(2)] == [
        True,
        False,
    ]


def test_both_the_caller_and_rowcasts_owner_must_be_able_to_read_the_view(db, make_role):
    app, reader = make_role("admin"), make_role("read")
    app.execute(
        "create table orders (id int primary key); create view payloads as select id, 1 as extra from orders"
    )
    app.execute("select rowcast.track('orders', resource => 'order')")
    db.execute("create view owners as select 1 as id, 1 as extra")
    with pytest.raises(errors.InsufficientPrivilege):
        expose(reader)
    with pytest.raises(errors.InvalidParameterValue, match=f"{app.info.user} may not read"):
        expose(app, fields=["extra"], lookup="owners")
    with pytest.raises(errors.InvalidParameterValue, match="which owns Rowcast, may not read") as refusal:
        expose(app, fields=["extra"], lookup="payloads")
    app.execute(refusal.value.diag.message_hint.removeprefix("Run: "))
    expose(app, fields=["extra"], lookup="payloads")
    assert faults(db) == []


def test_what_a_migration_breaks_is_a_fault(db):
    db.execute(SHOP)
    expose(db, topic="order.paid", fields=["status", "cost", "extra"], lookup="payloads")
    for migration, words in [
        ("alter table orders rename cost to price", "no longer has that column"),
        ("select rowcast.track('orders', 'order', redact => '{cost}', store_column => 'shop')", "now hidden"),
        ("select rowcast.track('orders', 'order', key => '{cost}', store_column => 'shop')", "The key of"),
        ("alter table orders add extra int", "now has a column of that name"),
        ("drop view payloads", "There is no view public.payloads"),
        ("alter view payloads rename store_id to shop", "has no column store_id"),
        ("select rowcast.alias('order.paid', 'tag.created')", "matches nothing"),
        ("select rowcast.untrack('orders')", "No tracked table"),
    ]:
        with db.transaction(force_rollback=True):
            db.execute("select rowcast.untrack('lines')")
            db.execute(migration)
            assert [words in fault for fault in faults(db)] == [True], migration
