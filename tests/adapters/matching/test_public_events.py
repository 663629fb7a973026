from tests.adapters.shop import add_orders, subscribe


def expose(db, type_="order.changed", topic="order.*", fields=("id", "status"), **more):
    named = "".join(f", {name} => %s" for name in more)
    db.execute(f"select rowcast.expose(%s, %s, %s{named})", [type_, topic, list(fields), *more.values()])


def test_public_and_private_subscriptions_each_get_their_own(db, make_receiver, drain):
    public, private = make_receiver(), make_receiver()
    db.execute("create view payloads as select id, id * 2 as double, now() as at from orders")
    expose(db)
    expose(db, "order.big", fields=["status", "double", "at"], lookup="payloads", key="double")
    subscribe(db, public.url, ["*"], is_public=True)
    subscribe(db, private.url, ["order.*"])
    add_orders(db, 1, 2)
    drain()
    assert len(public.requests) == 4 and len(private.requests) == 2
