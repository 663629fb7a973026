"""Deleting a store."""

import asyncio

import psycopg
import pytest
from psycopg import sql

from rowcast.adapters.postgres.database import connect
from rowcast.adapters.postgres.store_deletion import take_step
from tests.support.waiting import wait_for

TABLES = """
    select relname,
           exists (select from pg_attribute where attrelid = c.oid and attname = 'store_id') as has_store
    from pg_class c where relnamespace = 'rowcast'::regnamespace and relkind = 'r'"""
# What the filling below can't make through the API. A new table with a store_id needs a row here or there.
LEFTOVERS = """
    insert into rowcast.resource_notes values (rowcast.new_id(), %(store)s, 'order', '1', 'note', 'x', 'x');
    insert into rowcast.resource_tags values (rowcast.new_id(), %(store)s, 'order', '1', 'tag', 'x', 'x');
    insert into rowcast.projections (name, store_id, topics) values (%(store)s, %(store)s, '{*}');
    insert into rowcast.echoes (store_id, delivery_id, event_id, headers, body)
    values (%(store)s, '', '', '{}', '');
    insert into rowcast.lookup_states (store_id) values (%(store)s);
    insert into rowcast.lookup_queue (
        store_id, type, occurred_at, data, changed, previous, truncated, transaction_id,
        source_resource, has_row)
    values (%(store)s, 'order.placed', now(), '{}', '{}', '{}', false, '1', 'order', false);
    insert into orders values (default, %(store)s);
    delete from orders where shop = %(store)s"""


@pytest.fixture
def operator(server):
    return server.client(operator=True)


def rows_naming(db, text):
    """For each of Rowcast's tables, how many rows hold this text in any column."""
    count = sql.SQL("select count(*) from rowcast.{} t where strpos(t::text, %s) > 0")
    return {
        table.relname: db.execute(count.format(sql.Identifier(table.relname)), [text]).fetchone()[0]
        for table in db.execute(TABLES).fetchall()
    }


def test_every_table_loses_the_stores_rows_and_keeps_the_others(
    db, database_url, server, operator, subscribe, make_receiver, drain
):
    db.execute("""
        create table orders (id serial primary key, shop text);
        create table lines (id int primary key, order_id int references orders);
        select rowcast.track('orders', resource => 'order', store_column => 'shop');
        select rowcast.track('lines', store_via => 'order_id');
        select rowcast.expose('order.placed', topic => 'order.created', fields => '{id}')""")
    subscribe(operator, allStores=True)
    busy = make_receiver(lambda request: (429, {"retry-after": "600"}, b""))
    clients, ids = {}, []
    for store in ("doomed", "kept"):
        client = clients[store] = server.client(store=store)
        made = [subscribe(client), subscribe(client, target={"url": busy.url})]
        made.append(subscribe(server.portal(store)))
        assert client.post(f"/api/subscriptions/{made[2]['id']}/test").is_success
        assert client.put("/api/secrets/KEY", json={"value": "x"}).is_success
        db.execute("insert into orders (shop) select %s from generate_series(1, 5)", [store])
        assert client.post(f"/api/subscriptions/{made[0]['id']}/replay", json={"since": "0"}).is_success
        ids += [each["id"] for each in made if store == "doomed"]
    drain()
    ids += [row.id for row in db.execute("select id from rowcast.event_log where store_id = 'doomed'")]
    for store in clients:
        psycopg.ClientCursor(db).execute(LEFTOVERS, {"store": store})
    others = rows_naming(db, "kept")

    answer = operator.delete("/api/stores/doomed")
    assert (answer.status_code, answer.json()["deleting"]) == (202, True)
    assert clients["doomed"].get("/api/me").status_code == 401
    # Its tokens have gone already.
    filled = {name for name, count in rows_naming(db, "doomed").items() if count} | {"tokens"}
    assert {table.relname for table in db.execute(TABLES) if table.has_store} <= filled

    async def step():
        async with await connect(database_url) as connection:
            return await take_step(connection, "doomed", step=2)

    # Each step has a new connection, as after a crash.
    step_count = next(count for count in range(1, 100) if asyncio.run(step()))
    assert step_count > 3
    for text in ("doomed", *ids):
        assert {name for name, count in rows_naming(db, text).items() if count} == set(), text
    assert rows_naming(db, "kept") == others
    assert operator.get("/api/stores/doomed").status_code == 404


def test_a_store_takes_nothing_new_until_a_worker_has_removed_it_and_a_later_event_makes_it_anew(
    db, server, api, operator, subscribe, emit, receiver, make_worker
):
    own = server.client(store="a")
    subscribe(own)
    assert own.delete("/api/stores/a").status_code == 403
    assert operator.delete("/api/stores/default").status_code == 409
    assert operator.delete("/api/stores/unknown").status_code == 404
    assert [operator.delete("/api/stores/a").status_code for _ in range(2)] == [202, 202]

    emit(store="a", old=True)
    assert operator.get("/api/events", params={"storeId": "a"}).status_code == 404
    assert operator.post("/api/stores", json={"id": "a"}).status_code == 409
    assert operator.post("/api/portal-links", json={"storeId": "a"}).status_code == 409
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="being deleted"):
        db.execute("select rowcast.subscribe('x', '{*}', %s, store => 'a')", [receiver.url])

    make_worker()
    wait_for(lambda: operator.get("/api/stores/a").status_code == 404)
    emit(store="a", old=False)
    wait_for(lambda: operator.get("/api/stores/a").status_code == 200)
    assert "deleting" not in operator.get("/api/stores/a").json()
    events = operator.get("/api/events", params={"storeId": "a"}).json()["events"]
    assert [event["data"] for event in events] == [{"old": False}]
    assert receiver.requests == []


def test_the_command_asks_first_and_needs_no_worker(db, cli, emit):
    cli("store", "create", "a")
    emit(store="a")
    cli("store", "delete", "a", status=1)
    assert rows_naming(db, "order.placed")["inbox"] == 1
    assert "Deleted" in cli("store", "delete", "a", "--yes").stdout
    assert rows_naming(db, "order.placed")["inbox"] == 0
    assert [row.id for row in db.execute("select id from rowcast.stores")] == ["default"]
