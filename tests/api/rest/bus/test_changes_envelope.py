import hashlib
import hmac

import msgspec
import pytest
from standardwebhooks import Webhook

from rowcast.core.events.event import LoggedEvent, Store
from rowcast.core.webhooks.envelopes import changes_envelope

ROW = {"id": 7, "number": "INC-7", "title": "Slow gateway", "severity": "P2"}
INSERT = "insert into desk.incidents values (7, 'INC-7', 'Slow gateway', 'P2')"


@pytest.fixture
def delivered(receiver, drain):
    """Drains, and gives the envelopes in the order of their events."""

    def envelopes(path=""):
        drain()
        found = [request.json() for request in receiver.requests if request.path == f"/hook{path}"]
        return sorted(found, key=lambda envelope: envelope["id"])

    return envelopes


def envelope_of(**fields):
    plain = {
        "id": "1",
        "type": "incident.updated",
        "resource": "incident",
        "resourceId": "7",
        "occurredAt": "",
        "actor": "user:1",
        "data": {},
        "changed": [],
        "previous": {},
        "table": "desk.incidents",
        "transactionId": "1",
        "truncated": False,
        "storeId": "s",
    }
    event = msgspec.json.decode(msgspec.json.encode(plain | fields), type=LoggedEvent)
    envelope = changes_envelope(event, Store("s", "s", "urn:s", "live"), event.type)
    return msgspec.json.decode(msgspec.json.encode(envelope))


def test_an_update_field_by_field_and_its_signatures(api, db, incidents, hook, receiver, delivered):
    db.execute(INSERT)
    db.execute("""select rowcast.alias('incident.escalated', 'incident.updated', 'data.severity == "P1"')""")
    webhook = hook("incident.escalated", headers={"X-Team": "desk"})
    with db.transaction():
        db.execute("select rowcast.set_actor('user:42', 'Ada')")
        db.execute("update desk.incidents set severity = 'P1'")
    (envelope,) = delivered()
    (event,) = api.get("/api/events?type=incident.escalated").json()["events"]
    assert envelope == {
        "id": f"evt_{event['id']}",
        "type": "incident.escalated",
        "workspaceId": "default",
        "environment": "production",
        "createdAt": event["occurredAt"],
        "actor": {"id": "42", "name": "Ada", "type": "user"},
        "resource": {"type": "incident", "id": "7", "number": "INC-7", "displayName": "Slow gateway"},
        "data": {
            "before": {"severity": "P2"},
            "after": {"severity": "P1"},
            "changes": ["severity"],
            "tableSlug": "incidents",
        },
    }
    (request,) = receiver.requests
    digest = hmac.new(webhook["secret"].encode(), request.body, hashlib.sha256).hexdigest()
    assert request.headers["x-rowcast-signature-256"] == f"sha256={digest}"
    assert "x-rowcast-signature" not in request.headers
    assert (request.headers["content-type"], request.headers["x-team"]) == ("application/json", "desk")
    Webhook(webhook["standardSecret"]).verify(request.body, request.headers)


def test_each_verb_and_an_alias_of_it_have_the_same_sides(db, incidents, hook, delivered):
    hook("incident.*", "ticket.*")
    # Each alias has another row verb, which must not decide its sides.
    for alias, verb in ("deleted", "created"), ("created", "updated"), ("updated", "deleted"):
        db.execute("select rowcast.alias(%s, %s)", (f"ticket.{alias}", f"incident.{verb}"))
    db.execute(INSERT)
    db.execute("update desk.incidents set severity = null, title = 'Down'")
    db.execute("delete from desk.incidents")
    now = {"severity": None, "title": "Down"}
    expected = [
        (None, ROW, []),
        ({"severity": "P2", "title": "Slow gateway"}, now, ["severity", "title"]),
        (ROW | now, None, []),
    ]
    sides = [(e["data"]["before"], e["data"]["after"], e["data"]["changes"]) for e in delivered()]
    assert sides[::2] == sides[1::2] == expected


def test_a_cut_update_never_shows_a_lost_field_as_null(db, hook, delivered):
    db.execute("create table docs (id int primary key, state text, body jsonb)")
    wide = "(select jsonb_object_agg(n, repeat(%s, 100)) from generate_series(1, 1000) n)"
    db.execute(f"insert into docs values (1, 'draft', {wide})", ("a",))
    db.execute("select rowcast.track('docs')")
    hook()
    db.execute(f"update docs set state = 'final', body = {wide}", ("b",))
    (envelope,) = delivered()
    assert envelope["data"] == {
        "before": {"state": "draft"},
        "after": {"state": "final"},
        "changes": ["body", "state"],
        "tableSlug": "docs",
        "truncated": True,
    }
    assert envelope["resource"] == {"type": "docs", "id": "1", "number": None, "displayName": None}


def test_the_stand_in_for_an_update_does_not_look_like_a_creation():
    data = envelope_of(truncated=True)["data"]
    assert (data["before"], data["after"], data["truncated"]) == ({}, {}, True)


def test_the_slug_is_the_tables_own_name_however_it_is_quoted(db, hook, delivered):
    hook()
    names = [("Sales", "Order.Item"), ('".x', 'say "hi"'), ('a"', "select"), ("a.b", "größe"), ("plain", '"')]
    for number, (schema, table) in enumerate(names):
        quoted = db.execute("select quote_ident(%s) as s, quote_ident(%s) as t", (schema, table)).fetchone()
        db.execute(f"create schema {quoted.s}; create table {quoted.s}.{quoted.t} (id int)")
        db.execute("select rowcast.track(%s, %s)", (".".join(quoted), f"r{number}"))
        db.execute(f"insert into {quoted.s}.{quoted.t} values (1)")
    assert [envelope["data"]["tableSlug"] for envelope in delivered()] == [table for _, table in names]


@pytest.mark.parametrize(
    ("actor", "id", "type"),
    [
        ("user:auth0:42", "auth0:42", "user"),
        ("shopper:9", "9", "user"),
        ("token:T", "T", "api_token"),
        ("flow:F", "F", "workflow"),
        ("system:cron", "cron", "system"),
        ("db:app", "app", "system"),
        ("user", "user", "system"),
    ],
)
def test_actor_types(actor, id, type):
    assert envelope_of(actor=actor)["actor"] == {"id": id, "name": None, "type": type}


def test_a_test_store_is_a_sandbox_and_an_emitted_event_has_no_table(server, db, hook, delivered):
    hook(client=server.client(store="trial"))
    db.execute("update rowcast.stores set mode = 'test' where id = 'trial'")
    db.execute("""select rowcast.emit('site.updated', '{"v": 7}', store => 'trial')""")
    (envelope,) = delivered()
    assert (envelope["workspaceId"], envelope["environment"]) == ("trial", "sandbox")
    assert envelope["data"] == {"before": None, "after": {"v": 7}, "changes": [], "tableSlug": None}


def test_record_topics_take_each_row_change_once_and_nothing_else(
    api, db, incidents, hook, receiver, delivered
):
    hook("record.*", path="/all")
    hook("record.deleted", path="/deleted")
    hook("record.updated", "incident.updated", path="/both")
    plain = {"name": "p", "topics": ["record.*"], "format": "changes", "target": {"url": receiver.url}}
    assert api.post("/api/subscriptions", json=plain).status_code == 201
    db.execute("select rowcast.alias('ticket.created', 'incident.created')")
    db.execute(INSERT)
    db.execute("update desk.incidents set severity = 'P1'")
    db.execute("delete from desk.incidents; truncate desk.incidents; select rowcast.emit('site.created')")
    assert [(e["type"], e["resource"]["type"], e["data"]["before"] is None) for e in delivered("/all")] == [
        ("record.created", "incident", True),
        ("record.updated", "incident", False),
        ("record.deleted", "incident", False),
    ]
    assert [envelope["type"] for envelope in delivered("/deleted")] == ["record.deleted"]
    assert [envelope["type"] for envelope in delivered("/both")] == ["incident.updated"]
    assert len(receiver.requests) == 5
    assert all(request.headers["x-rowcast-event"] == request.json()["type"] for request in receiver.requests)


def test_an_object_filter_sees_the_whole_row_and_what_it_was(db, incidents, hook, delivered):
    hook(
        "record.updated",
        filter={"before.severity": "P2", "severity": {"in": ["P1"]}, "payload.id": {"gte": 7}},
    )
    db.execute(INSERT)
    for severity in "P3", "P1", "P2", "P1":
        db.execute("update desk.incidents set severity = %s", (severity,))
    assert [envelope["data"]["before"] for envelope in delivered()] == [{"severity": "P2"}]
