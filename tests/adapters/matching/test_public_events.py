from decimal import Decimal

from msgspec.structs import replace

from rowcast.api.operations.operator.erase import erase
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


def test_an_alias_counts_as_the_event_that_it_renames(db, drain, operate):
    db.execute("""
        create table plans (id int primary key, name text);
        select rowcast.track('plans', resource => 'subscription');
        create view payloads as select id, 'from the row' as detail from orders;
        select rowcast.alias('plan.made', 'subscription.created'),
               rowcast.alias('order.gone', 'order.erased'), rowcast.alias('order.edited', 'order.updated')""")
    add_orders(db, 1, 2)
    expose(db, "plan.made", "plan.made", ["name"])
    expose(db, "order.gone", "order.gone", ["id", "detail"], lookup="payloads")
    expose(db, "order.edited", "order.edited", ["status"])
    # Rowcast records the team's own subscription under the same type as a row of `plans`.
    subscribe(db, "https://crm.example.com", ["none.such"], name="PRIVATE")
    operate(erase, "order", "1", "default")
    db.execute("insert into plans values (1, 'Gold'); update orders set total = 5 where id = 2")
    drain()
    assert [(each.type, each.data) for each in public_events(db)] == [
        ("order.gone", {"detail": None}),
        ("plan.made", {"name": "Gold"}),
    ]


def test_the_changes_format_shows_an_aliased_deletion_as_one(db, receiver, drain):
    db.execute("select rowcast.alias('order.removed', 'order.deleted')")
    subscribe(db, receiver.url, ["order.removed"], format="changes")
    add_orders(db, 1)
    db.execute("delete from orders")
    drain()
    (request,) = receiver.requests
    assert (request.json()["data"]["before"]["id"], request.json()["data"]["after"]) == (1, None)


def test_a_source_id_is_shown_only_if_listed_fields_gave_it(db, drain):
    db.execute("""
        create table people (email text primary key, id int not null, n numeric not null);
        select rowcast.track('people', resource => 'person')""")
    expose(db, "person.added", "person.created", ["id", "n"])
    expose(db, "person.noted", "person.noted", ["id", "n"])
    db.execute("""
        insert into people values ('PRIVATE', 1, 1.50);
        alter table people drop constraint people_pkey, add primary key (id, email);
        insert into people values ('PRIVATE', 2, 1.50);
        alter table people drop constraint people_pkey, add primary key (id, n);
        insert into people values ('PRIVATE', 3, 1.50);
        select rowcast.emit('person.noted', '{}', '[3, 1.50]')""")
    drain()
    assert [each.resource_id for each in public_events(db)] == [None, None, "[3, 1.50]", "[3, 1.50]"]


def test_a_truncation_names_no_partition(db, drain):
    db.execute("""
        create table jobs (id int, partition text) partition by list (partition);
        create table jobs_private partition of jobs default;
        select rowcast.track('jobs', resource => 'job')""")
    expose(db, "job.changed", "job.*", ["id", "partition"])
    db.execute("truncate jobs_private")
    drain()
    assert [each.data for each in public_events(db)] == [{}]
