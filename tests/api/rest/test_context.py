from decimal import Decimal

import msgspec
import pytest

from rowcast.api import Client, InvalidInput, set_context
from rowcast.core.events.event import RawEvent
from rowcast.core.events.tracing import traceparent_of

TRACE = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
CONTEXT = {"reason": "refund", "total": Decimal("0.10000000000000000001"), "traceparent": TRACE}


def test_a_context_reaches_readers_filters_and_receivers(db, server, api, subscribe, drain, receiver):
    db.execute("create table orders (id int primary key); select rowcast.track('orders', 'order')")
    db.execute("select rowcast.alias('sale.refunded', 'order.created', 'context.reason == \"refund\"')")
    subscribe(name="all", target={"url": f"{receiver.url}/all"})
    subscribe(
        name="own",
        target={"url": f"{receiver.url}/own"},
        filter='context.reason == "refund"',
        format="changes",
        headers={"TraceParent": "mine"},
    )
    with pytest.raises(InvalidInput, match="none is open"):
        set_context(db, CONTEXT)
    db.execute("insert into orders values (1)")
    with db.transaction():
        set_context(db, CONTEXT)
        db.execute("insert into orders values (2)")
    drain()

    sent = [
        (request.path, request.headers.get("traceparent"), request.json()["data"].get("context", "absent"))
        for request in sorted(receiver.requests, key=lambda request: (request.path, request.json()["id"]))
    ]
    assert sent == [
        ("/hook/all", None, "absent"),
        ("/hook/all", TRACE, CONTEXT),
        ("/hook/own", "mine", CONTEXT),
    ]
    listed = api.get("/api/events", params={"since": "0", "resource": "order"}).json()["events"]
    assert ["context" in event for event in listed] == [False, True, True]
    with Client(server.url, server.token()) as client:
        assert [client.event(event["id"]).context for event in listed] == [None, CONTEXT, CONTEXT]
    history = db.execute("select context ->> 'reason' from rowcast.history('order', '2')").fetchall()
    assert history == [("refund",)]
    check = {"filter": "context.a == 1", "event": {"context": {"a": 1}}}
    assert api.post("/api/filters/check", json=check).json() == {"matches": True}


@pytest.mark.parametrize(
    "value",
    [
        7,
        None,
        "",
        TRACE.upper(),
        f"{TRACE}\n",
        f"ff{TRACE[2:]}",
        f"00-{'0' * 32}{TRACE[35:]}",
        f"{TRACE[:36]}{'0' * 16}-01",
    ],
)
def test_an_invalid_traceparent_is_not_sent(value):
    event = RawEvent(*[None] * 12, context=msgspec.Raw(msgspec.json.encode({"traceparent": value})))
    assert traceparent_of(event) is None
