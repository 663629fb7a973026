from decimal import Decimal

from msgspec.structs import replace

from tests.adapters.exposing import expose, findings, public_events
from tests.adapters.shop import add_orders, deliveries, edit, logged, order_ids, subscribe
from tests.support.waiting import wait_for


def test_each_kind_of_subscription_gets_its_own_events_and_a_public_one_only_the_listed_fields(
    db, make_receiver, drain
):
    public, private, probe = make_receiver(), make_receiver(), make_receiver()
    add_orders(db, 9)
    expose(db, "purchase.updated", fields=["status", "total"])
    subscribe(db, public.url, ["*"], is_public=True, ordered=True)
    subscribe(db, private.url, ["order.*", "purchase.*"])
    for filter in (
        'data.note == "PRIVATE"',
        'actor == "user:PRIVATE"',
        "context.a == 1",
        'changed contains "note"',
    ):
        subscribe(db, probe.url, ["*"], is_public=True, filter=filter)
    db.execute("alter table orders add note text default 'PRIVATE'")
    db.execute("""
        select rowcast.set_actor('user:PRIVATE'), rowcast.set_context('{"a": 1}');
        insert into orders values (1, 'new', 0.12345678901234567890);
        update orders set note = 'unlisted' where id = 1;
        update orders set status = 'paid', note = 'PRIVATE' where id = 1""")
    drain()

    created, paid = (request.json() for request in public.requests)
    assert paid["data"] == {
        "object": {"status": "paid", "total": Decimal("0.12345678901234567890")},
        "changed": ["status"],
        "previous": {"status": "new"},
        "store": {"id": "default", "name": "default"},
    }
    # The key isn't listed, so there is no resource id. The order still goes by it.
    assert (paid["type"], paid["subject"], created["data"]["changed"]) == ("purchase.updated", "purchase", [])
    assert paid["time"] == max(request.json()["time"] for request in private.requests)
    assert sorted(request.json()["type"] for request in private.requests) == ["order.created"] + 2 * [
        "order.updated"
    ]
    assert probe.requests == []
    assert logged(db, "purchase.%") == []
    assert db.execute("select from rowcast.event_types where type like 'purchase.%'").rowcount == 0
    counted = db.execute("select sum(event_count) from rowcast.event_activity").fetchone()[0]
    assert counted == len(logged(db))


def test_which_events_an_exposure_takes(db, drain, operate):
    db.execute("select rowcast.alias('order.paid', 'order.updated', 'data.status == \"paid\"')")
    db.execute("create table plans (id int primary key, name text)")
    db.execute("select rowcast.track('plans', resource => 'subscription')")
    expose(db, "any.change", fields=["id"])
    expose(db, "by.alias", "order.paid", ["total"], key="total")
    expose(db, "by.filter", "order.updated", ["id"], filter='changed contains "status"')
    expose(db, "bad.filter", "order.updated", ["id"], filter="data.id = 1")
    expose(db, "invoice.sent", "invoice.sent", ["number"], key="number")
    expose(db, "subscription.created", "subscription.created", ["name"])
    subscribe(db, "https://crm.example.com", ["none.such"])
    db.execute("""
        insert into orders values (1, 'new', 5.50); update orders set status = 'paid';
        insert into plans values (1, 'Gold');
        select rowcast.emit('invoice.sent', '{"number": "I-1", "margin": 3}', '7');
        select rowcast.publish('ops', 'order.noted', '{"id": 2}');
        select rowcast.publish('ops', 'invoice.sent', '{}')""")
    drain()
    assert [(each.type, each.resource_id, each.data) for each in public_events(db)] == [
        ("any.change", "1", {"id": 1}),
        ("by.filter", "1", {"id": 1}),
        ("by.alias", "5.50", {"total": Decimal("5.50")}),
        ("subscription.created", None, {"name": "Gold"}),
        ("invoice.sent", "I-1", {"number": "I-1"}),
    ]
    (finding,) = findings(operate)
    assert "bad.filter is broken. It is switched off: Invalid filter at position" in finding


def test_a_running_worker_stops_exposing_a_column_once_it_is_hidden(db, worker, operate):
    expose(db, fields=["id", "status", "total"], filter="data.total > 0")
    db.execute("insert into orders values (1, 'new', 5)")
    wait_for(lambda: public_events(db))
    db.execute("select rowcast.track('orders', 'order', redact => '{status}')")
    db.execute("update orders set status = 'paid', total = 6")
    _, update = wait_for(lambda: len(found := public_events(db)) == 2 and found)
    assert (update.data, update.changed, update.previous) == ({"id": 1, "total": 6}, ["total"], {"total": 5})

    db.execute("alter table orders rename total to amount")
    assert [text.split(". ")[-1] for text in findings(operate)] == [
        "Its field status is left out, as that column of public.orders is now hidden.",
        "Its field total is left out, as public.orders no longer has that column.",
        'The filter of the exposure order.changed names "total", which its events don\'t have.',
    ]


def test_pauses_catching_up_and_coalescing(db, make_receiver, drain, settings):
    skipping, catching, merging = make_receiver(), make_receiver(), make_receiver()
    expose(db, "order.updated", "order.updated", ["id", "status", "total"])
    add_orders(db, 1, 3)
    paused = [subscribe(db, each.url, is_public=True) for each in (skipping, catching)]
    subscribe(db, merging.url, is_public=True, coalesce_ms=1000, filter="data.id == 1")
    db.execute("update orders set status = 'paid' where id = 1; update orders set total = 1 where id = 1")
    for each in paused:
        edit(db, each, "enabled = false")
    db.execute("update orders set status = 'paid' where id = 2")
    drain(replace(settings, hold=True))
    edit(db, paused[0], "enabled = true, missed_after = null")
    edit(db, paused[1], "enabled = true")
    db.execute("update orders set status = 'paid' where id = 3")
    wait_for(lambda: drain() or not deliveries(db, "pending"))

    assert sorted(order_ids(skipping)) == [1, 1, 3]
    assert sorted(order_ids(catching)) == [1, 1, 2, 3]
    (merged,) = merging.requests
    assert merged.json()["data"]["previous"] == {"status": "new", "total": None}
    assert "actor" not in merged.json()["data"]
