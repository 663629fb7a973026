"""What names a column that is gone is reported, and nothing else is."""

import pytest

from rowcast.api.operations.operator.doctor import diagnose


@pytest.fixture(autouse=True)
def tables(db):
    db.execute(
        """create table carts (id int primary key, status text, total int, email text);
           create table users (id int primary key, email text);
           select rowcast.track('carts', resource => 'cart'), rowcast.track('users', resource => 'user')"""
    )


def subscribe(api, name, topics, filter):
    body = {"name": name, "topics": topics, "filter": filter, "target": {"url": "http://127.0.0.1:9/hook"}}
    return api.post("/api/subscriptions", json=body).raise_for_status().json()["id"]


def missing(client):
    found = client.get("/api/missing-fields").raise_for_status().json()["missingFields"]
    return sorted((each["name"], each["field"]) for each in found)


def test_filters_aliases_and_flows_are_named_once_their_column_is_gone(db, server, api, operate):
    db.execute("""select rowcast.alias('cart.paid', 'cart.updated', 'changed contains "status"')""")
    subscribe(api, "Expression", ["cart.*"], 'previous.status == "open" and data.id > 0')
    subscribe(api, "Object", ["cart.paid"], {"total": {"gt": 5}})
    subscribe(api, "Any table", ["*.created"], "data.email != null")
    flow = {
        "name": "Flow",
        "trigger": {"type": "event", "topics": ["cart.created"]},
        "actions": [
            {"type": "wait", "seconds": 1, "cancelOn": {"topics": ["cart.updated"], "filter": "data.status"}},
            {"type": "note", "text": '{{id}} {{"{{"}} {{data.email}}'},
            {
                "type": "publish",
                "topic": "t",
                "eventType": "a.b",
                "payload": {"n": ["{{data.total | json}}"]},
            },
        ],
    }
    api.post("/api/flows", json=flow).raise_for_status()
    assert missing(api) == []

    db.execute("alter table carts rename status to state; alter table carts drop total, drop email")
    in_store = [
        ("Expression", "status"),
        ("Flow", "email"),
        ("Flow", "status"),
        ("Flow", "total"),
        ("Object", "total"),
    ]
    assert missing(api) == [*in_store, ("cart.paid", "status")]
    assert missing(server.client("settings:read")) == in_store
    assert missing(server.client(store="acme")) == [("cart.paid", "status")]
    (status,) = [each for each in operate(diagnose) if '"status"' in each.text]
    assert status.level == "warning"
    for named in ("public.carts", "the alias cart.paid", "the subscription Expression", "the flow Flow"):
        assert named in status.text


def test_fields_of_emitted_events_and_deleted_subscriptions_are_not_reported(db, api, drain):
    subscribe(api, "Emitted", ["cart.abandoned"], "data.anything")
    api.delete(f"/api/subscriptions/{subscribe(api, 'Deleted', ['cart.*'], 'data.gone')}").raise_for_status()
    db.execute("""select rowcast.emit('cart.reminded', '{"channel": "sms"}')""")
    drain()
    subscribe(api, "Mixed", ["cart.*"], "data.channel or data.status or data._truncated or data.gone")
    assert missing(api) == [("Mixed", "gone")]


def test_a_subscriptions_requests_are_named_once_their_column_is_gone(db, api):
    path = f"/api/subscriptions/{subscribe(api, 'Index', ['cart.*', 'user.*'], None)}"
    requests = [
        {"topics": ["cart.*"], "path": "/{{secrets.KEY}}/{{data.status}}", "body": ["{{data.total | json}}"]},
        {"body": "{{data.email}}"},
    ]
    api.patch(path, json={"requests": requests}).raise_for_status()
    assert missing(api) == []
    db.execute("alter table carts drop status, drop total")
    assert missing(api) == [("Index", "status"), ("Index", "total")]
