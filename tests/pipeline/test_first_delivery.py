from decimal import Decimal

import standardwebhooks

from rowcast.core.signing import standard_secret
from tests.pipeline.shop import add_orders, deliveries, order_ids, subscribe
from tests.support.waiting import wait_for


def test_a_write_arrives_as_a_signed_cloud_event(db, receiver, worker):
    subscription = subscribe(db, receiver.url, ["order.updated"])
    db.execute("insert into orders values (9007199254740993, 'new', 12345678901234567890.123456789)")
    with db.transaction():
        db.execute("select rowcast.set_actor('user:42')")
        db.execute("update orders set status = 'bezahlt ✓'")

    (request,) = receiver.wait_for(1)
    standardwebhooks.Webhook(standard_secret(subscription.secret)).verify(request.body, request.headers)
    (delivery,) = wait_for(lambda: deliveries(db, "delivered"))
    envelope = request.json()
    assert envelope == {
        "specversion": "1.0",
        "id": delivery.event_id,
        "source": "urn:rowcast:default",
        "type": "order.updated",
        "time": envelope["time"],
        "subject": "order/9007199254740993",
        "datacontenttype": "application/json",
        "mode": "live",
        "data": {
            "object": {
                "id": 9007199254740993,
                "status": "bezahlt ✓",
                "total": Decimal("12345678901234567890.123456789"),
            },
            "changed": ["status"],
            "previous": {"status": "new"},
            "actor": "user:42",
            "store": {"id": "default", "name": "default"},
        },
    }
    assert request.headers["webhook-id"] == request.headers["x-rowcast-delivery"] == delivery.id
    assert request.headers["x-rowcast-event"] == "order.updated"
    assert request.headers["user-agent"] == "Rowcast-Events/1"
    assert request.headers["content-type"] == "application/json"
    assert (delivery.attempt, delivery.response_status, delivery.error) == (1, 200, None)


def test_drain_delivers_a_backlog_of_several_batches_once(db, receiver, drain):
    subscribe(db, receiver.url)
    add_orders(db, 1, 2500)
    drain()
    assert sorted(order_ids(receiver)) == list(range(1, 2501))
    assert len(deliveries(db, "delivered")) == 2500
