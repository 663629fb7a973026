"""Orders and subscriptions to them, made and read in SQL alone."""

import pytest
from psycopg.types.json import Jsonb

from rowcast.core.events.ids import new_id


@pytest.fixture(autouse=True)
def orders(db):
    track_orders(db)


def track_orders(db):
    db.execute("create table orders (id bigint primary key, status text default 'new', total numeric)")
    db.execute("select rowcast.track('orders', resource => 'order')")


def subscribe(db, url, topics=("order.*",), **columns):
    columns = {
        "id": new_id(),
        "kind": "subscription",
        "store_id": "default",
        "name": "test",
        "target_kind": "webhook",
        "url": url,
        "topics": list(topics),
        **{name: Jsonb(value) if name in ("filter", "headers") else value for name, value in columns.items()},
    }
    places = ", ".join(f"%({name})s" for name in columns)
    query = f"insert into rowcast.subscribers ({', '.join(columns)}) values ({places}) returning *"
    return db.execute(query, columns).fetchone()


def add_orders(db, first, last=None):
    db.execute("insert into orders (id) select generate_series(%s::int, %s::int)", (first, last or first))


def order_ids(receiver):
    return [order_of(request) for request in list(receiver.requests)]


def deliveries(db, status=None):
    query = "select * from rowcast.deliveries where status = coalesce(%s, status) order by id"
    return db.execute(query, (status,)).fetchall()


def state(db, subscription):
    return db.execute(
        """select enabled, disabled_reason, missed_after, failure_count, last_status, outage_events, slots
           from rowcast.subscribers join rowcast.subscriber_states on id = subscriber_id where id = %s""",
        (subscription.id,),
    ).fetchone()


def edit(db, subscription, assignments, *values):
    db.execute(f"update rowcast.subscribers set {assignments} where id = %s", (*values, subscription.id))


def logged(db, type_="%"):
    return db.execute("select * from rowcast.events where type like %s order by id", (type_,)).fetchall()


def order_of(request):
    return request.json()["data"]["object"]["id"]


def track_sales(db):
    """A table whose rows name their store."""
    db.execute("create table sales (id bigint primary key, shop text not null, a jsonb)")
    db.execute("select rowcast.track('sales', resource => 'sale', store_column => 'shop')")


def subscribe_store(db, store_id, url, **columns):
    db.execute(
        "insert into rowcast.stores (id, name) values (%s, 'Shop') on conflict do nothing", (store_id,)
    )
    return subscribe(db, url, ["sale.*"], store_id=store_id, **columns)


def add_sales(db, store_id, first, last=None):
    query = "insert into sales select generate_series(%s::int, %s::int), %s"
    db.execute(query, (first, last or first, store_id))
