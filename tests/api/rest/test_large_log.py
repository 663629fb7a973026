"""A list's cost is counted in rows and index entries read, which is the same on any machine."""

from rowcast.api.operations.log.events import EventQuery, list_events
from rowcast.api.operations.subscriptions.deliveries import DeliveryQuery, list_deliveries

READ_SO_FAR = """select sum(pg_stat_get_xact_tuples_returned(oid)) from pg_class
                 where relnamespace = 'rowcast'::regnamespace
                   and relname ~ '^(event_log|finished_deliveries)'"""


def id_of(number):
    return f"{number:026}"


def fill(db, size):
    """The oldest third is the default store's, so a read that walks the primary key has far to go."""
    db.execute(f"""
        insert into rowcast.stores (id, name) values ('busy', 'busy');
        insert into rowcast.subscribers (id, kind, store_id, name, topics, target_kind, url)
        select id, 'subscription', id, id, '{{*}}', 'webhook', 'https://crm.example.com' from rowcast.stores;
        insert into rowcast.event_log (
            id, transaction_id, occurred_at, store_id, type, resource, resource_id, actor, data, changed,
            previous, truncated, bus_topic)
        select lpad(n::text, 26, '0'), '1', now(), case when n < {size} / 3 then 'default' else 'busy' end,
               case when n < 10 then 'order.deleted' else 'order.updated' end, 'order',
               case when n < 10 then 'rare' else 'hot' end, 'a', '{{}}', '{{}}', '{{}}', false,
               case when n % 2 = 0 then 'alerts' end
        from generate_series(1, {size}) n;
        insert into rowcast.event_types
        select store_id, type, count(*), 0, max(id), now() from rowcast.event_log group by 1, 2;
        insert into rowcast.finished_deliveries (
            id, subscriber_id, store_id, event_id, event_type, created_at, status, attempt)
        select id, store_id, store_id, id, type, now(),
               case when resource_id = 'rare' then 'failed' else 'delivered' end, 1
        from rowcast.event_log;
        analyze rowcast.event_log, rowcast.finished_deliveries""")


def test_a_page_reads_little_more_than_itself(server, db):
    size = 30_000
    fill(db, size)

    async def cost(context, operation, query):
        async with context.transaction() as connection:
            (before,) = await (await connection.execute(READ_SO_FAR)).fetchone()
            page = await operation(context.bound_to(connection), query)
            (after,) = await (await connection.execute(READ_SO_FAR)).fetchone()
        return len(page.events if operation is list_events else page.deliveries), after - before

    for store, operation, query, length in [
        ("default", list_events, EventQuery(), 50),
        ("default", list_events, EventQuery(type="*.deleted"), 9),
        ("default", list_events, EventQuery(resource_id="rare"), 9),
        ("default", list_events, EventQuery(since=id_of(size // 3 - 3)), 2),
        ("default", list_events, EventQuery(since=id_of(20), before=id_of(25)), 4),
        ("busy", list_events, EventQuery(since="0"), 50),
        ("busy", list_events, EventQuery(since="0", resource="order", resource_id="hot"), 50),
        ("busy", list_events, EventQuery(since="0", bus_topic="alerts"), 50),
        ("busy", list_events, EventQuery(before=id_of(size // 3 + 2)), 2),
        ("default", list_deliveries, DeliveryQuery(), 50),
        ("default", list_deliveries, DeliveryQuery(status="dead"), 9),
        ("default", list_deliveries, DeliveryQuery(event_id=id_of(5)), 1),
        ("busy", list_deliveries, DeliveryQuery(status="dead"), 0),
        ("busy", list_deliveries, DeliveryQuery(before=id_of(size // 3 + 2)), 2),
    ]:
        found, read = server.call(cost, operation, query, store=store)
        assert found == length, (store, query)
        assert found <= read < 400, (store, query)


def test_long_and_short_queues_are_listed_in_one_order(api, db, subscribe):
    long, short = subscribe()["id"], subscribe()["id"]
    db.execute(
        """insert into rowcast.pending_deliveries (id, subscriber_id, store_id, event_id, event_type)
           select lpad(n::text, 26, '0'), case when n %% 10 = 0 then %s else %s end, 'default', 'e', 'a.b'
           from generate_series(1, 6000) n""",
        [short, long],
    )
    page = api.get("/api/deliveries?limit=25").json()["deliveries"]
    assert [delivery["id"] for delivery in page] == [id_of(n) for n in range(6000, 5975, -1)]
