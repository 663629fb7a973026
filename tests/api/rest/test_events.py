import json
from decimal import Decimal

import pytest
from psycopg.types.json import Jsonb
from standardwebhooks import Webhook

from rowcast.adapters.postgres import log_reader
from rowcast.api.operations.log import emitting
from rowcast.core.events.ids import new_id

EXACT = '{"id": 9007199254740993, "amount": 12345678901234567890.123456789}'


def exact(text):
    return json.loads(text, parse_float=Decimal)


def numbers(api, **query):
    return [event["data"]["n"] for event in api.get("/api/events", params=query).json()["events"]]


def test_events_are_selected_and_paged_both_ways(api, db, emit, drain):
    assert api.get("/api/events?since=0").json() == {"events": [], "nextCursor": "0"}
    for n, type in enumerate(["order.placed", "page.seen", "order.paid", "order.snapshot", "order.placed"]):
        emit(type, str(n % 2), n=n)
    emit(store="acme", n=99)
    drain()
    events = api.get("/api/events?since=0").json()["events"]
    ids = [event["id"] for event in events]
    assert api.get(f"/api/events/{ids[0]}").json() == events[0]
    assert set(events[0]) == {
        *("id", "type", "resource", "resourceId", "occurredAt", "actor", "data"),
        *("changed", "previous", "table", "transactionId", "truncated"),
    }
    assert numbers(api) == numbers(api, since="", type="") == [4, 3, 2, 1, 0]
    assert numbers(api, type="order.*") == [4, 2, 0]
    assert numbers(api, type="*.seen, order.snapshot") == [3, 1]
    assert numbers(api, resource="order") == [4, 3, 2, 0]
    assert numbers(api, resourceId="1") == [3, 1]
    assert numbers(api, resource="order", resourceId="0", type="*.placed", since=0) == [0, 4]
    assert numbers(api, filter="data.n >= 3") == numbers(api, filter='{"n": {"gte": 3}}') == [4, 3]
    assert numbers(api, since=ids[0], before=ids[3]) == [1, 2]
    assert numbers(api, before=ids[3], limit=2) == [2, 1]

    def cursor(**query):
        return api.get("/api/events", params=query).json()["nextCursor"]

    assert [cursor(limit=2), cursor(limit=5), cursor(since=0, limit=2)] == [ids[3], None, ids[1]]
    assert [cursor(since=ids[4]), cursor(since=0, type="page.*"), cursor(since=0, before=ids[3])] == [
        ids[4],
        ids[4],
        ids[2],
    ]

    db.execute("update rowcast.stores set expired_through = %s", [ids[1]])
    for route in "/api/events", "/api/events/stream":
        assert api.get(route, params={"since": ids[0]}).status_code == 410
    assert [api.get("/api/events", params={"since": since}).status_code for since in (0, ids[1])] == [
        200,
        200,
    ]


def test_an_alias_is_found_under_its_events_resource(api, db, emit, drain):
    db.execute("select rowcast.alias('sale.closed', 'order.placed')")
    emit(resource_id="1")
    drain()
    for query in "resource=order", "resourceId=1":
        events = api.get(f"/api/events?{query}").json()["events"]
        assert [event["type"] for event in events] == ["sale.closed", "order.placed"]


@pytest.mark.parametrize(("start", "parameter"), [({"since": 0}, "since"), ({}, "before")])
def test_a_sparse_filter_stops_early_with_a_cursor(api, db, drain, monkeypatch, start, parameter):
    monkeypatch.setattr(log_reader, "MOST_SCANNED", 20)
    monkeypatch.setattr(log_reader, "BATCH", 10)
    db.execute(
        "select rowcast.emit('a.b' || n % 3, jsonb_build_object('n', n)) from generate_series(1, 100) n"
    )
    drain()
    query, pages = {"filter": "data.n in [1, 50, 100]", "limit": 2, **start}, []
    while (page := api.get("/api/events", params=query).json())["nextCursor"] != query.get(parameter):
        pages.append([event["data"]["n"] for event in page["events"]])
        if page["nextCursor"] is None:
            break
        query[parameter] = page["nextCursor"]
    assert [] in pages
    assert [n for page in pages for n in page] == sorted([1, 50, 100], reverse=not start)


def test_an_emitted_event_comes_back_with_its_id_and_the_runs_it_queued(server, api, db, subscribe, worker):
    subscribe(topics=["*"])
    db.execute("select rowcast.alias('order.noted', 'order.placed')")
    for topic in "order.placed", "order.noted", "page.seen":
        db.execute(
            "insert into rowcast.subscribers (id, kind, store_id, name, topics, actions)"
            " values (%s, 'flow', 'default', 'f', %s, %s)",
            [new_id(), [topic], Jsonb([{"type": "wait", "seconds": 60}])],
        )
    answer = api.post("/api/events", json={"type": "order.placed", "data": {"n": 1}, "resourceId": 7})
    event = answer.json()
    assert (answer.status_code, answer.headers["x-rowcast-deliveries-due"]) == (201, "2")
    assert (event["resourceId"], event["actor"]) == ("7", api.get("/api/me").json()["actor"])
    assert api.get(f"/api/events/{event['id']}").json() == event

    operator = server.client(operator=True)
    answer = operator.post("/api/events", json={"type": "order.placed", "data": {"n": 2}, "storeId": "new"})
    assert answer.headers["x-rowcast-deliveries-due"] == "0"
    assert numbers(operator, storeId="new", type="order.placed") == [2]


def test_with_no_worker_an_event_is_accepted_without_an_id(api, drain, monkeypatch):
    monkeypatch.setattr(emitting, "RECEIPT_SECONDS", 0.1)
    answer = api.post("/api/events", json={"type": "order.placed", "data": {"n": 1}})
    assert (answer.status_code, "id" in answer.json()) == (202, False)
    drain()
    assert numbers(api) == [1]


def test_a_tracked_tables_verbs_cannot_be_forged(api, db):
    db.execute(
        "create table orders (id int primary key); select rowcast.track('orders', resource => 'order')"
    )
    for type in "order.created", "subscription.deleted", "order", "order.*":
        answer = api.post("/api/events", json={"type": type, "data": {}})
        assert (answer.status_code, answer.json()["field"]) == (400, "type")


def test_no_digit_is_lost_in_either_direction(api, db, receiver, worker):
    db.execute("create table sums (id bigint primary key, amount numeric); select rowcast.track('sums')")
    body = f'{{"name": "n", "topics": ["sums.*"], "target": {{"url": "{receiver.url}"}}, "filter": {EXACT}}}'
    subscription = exact(api.post("/api/subscriptions", content=body).text)
    assert subscription["filter"] == exact(EXACT)
    db.execute("insert into sums values (9007199254740993, 12345678901234567890.123456789)")
    emitted = api.post("/api/events", content=f'{{"type": "sums.told", "data": {EXACT}}}')
    assert exact(emitted.text)["data"] == exact(EXACT)

    for request in receiver.wait_for(2):
        Webhook(subscription["target"]["standardSecret"]).verify(request.body, request.headers)
        assert request.json()["data"]["object"] == exact(EXACT)
    listed = exact(api.get("/api/events?resource=sums").text)["events"]
    assert [event["data"] for event in listed] == [exact(EXACT)] * 2
    assert exact(api.get("/api/resources/sums/9007199254740993").text)["state"] == exact(EXACT)
    assert api.get("/api/events", params={"filter": "data.id == 9007199254740992"}).json()["events"] == []
    for last_digit, matches in ("9", True), ("8", False):
        filter = f"data.amount == 12345678901234567890.12345678{last_digit}"
        check = f'{{"filter": "{filter}", "event": {{"data": {EXACT}}}}}'
        assert api.post("/api/filters/check", content=check).json() == {"matches": matches}


def test_a_filter_is_tried_on_the_events_that_a_subscription_would_get(api, db, emit, drain):
    for n in range(3):
        emit(n=n)
    emit("page.seen", n=5)
    db.execute(
        """select rowcast.append_event('default', 'order.placed', null, '{"n": 9}', bus_topic => 'b')"""
    )
    drain()

    def check(**body):
        return api.post("/api/filters/check", json=body).json()

    assert [event["data"]["n"] for event in check(filter="data.n > 0", topics=["order.*"])["events"]] == [
        2,
        1,
    ]
    assert [event["data"]["n"] for event in check(topics=["*"], busTopic="b")["events"]] == [9]
    assert check(filter="data.n > 7", topics=["*"])["matches"] is False
    assert check(filter="data.a && 1", event={})["position"] == 7
    assert check(filter="resource == 'order'", event={"type": "order.paid"}) == {"matches": True}
    assert check(filter="true", event={"total": 1})["field"] == "event.total"
    assert check(filter="true", event={}, topics=["*"])["field"] == "topics"


def test_the_vocabulary_is_enough_to_write_a_subscription(api, db, emit, drain):
    db.execute("create table orders (id int primary key, tags text[], card text, api_token text, at date)")
    db.execute("select rowcast.track('orders', resource => 'order', exclude => '{card}')")
    db.execute("select rowcast.alias('order.big', 'order.created', 'data.id > 9')")
    emit("page.seen", path="/")
    emit("page.seen", path="/", ms=3)
    emit("secret.plan", store="acme", launch=1)
    drain()
    vocabulary = api.get("/api/events/vocabulary").json()
    assert [(topic["type"], topic["count"]) for topic in vocabulary["topics"]] == [("page.seen", 2)]
    assert vocabulary["resources"] == [
        {
            "resource": "order",
            "tables": ["public.orders"],
            "fields": {"id": "number", "tags": "array", "api_token": "redacted", "at": "string"},
        },
        {"resource": "page", "tables": [], "fields": {"path": "string", "ms": "number"}},
    ]
    assert [alias["filter"] for alias in vocabulary["aliases"]] == ["data.id > 9"]
    assert vocabulary["envelopes"][0]["example"]["source"] == "urn:rowcast:default"
    assert "describe_flows" in vocabulary["flows"]
    assert api.post("/api/subscriptions", json=vocabulary["exampleSubscription"]).status_code == 201
