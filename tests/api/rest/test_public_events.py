"""Public events on every face: reading, the catalog, tests, replays, erasure, retention and the file."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from decimal import Decimal

import jsonschema
import pytest

from rowcast.adapters.jobs.retention import run_retention
from rowcast.adapters.postgres import log_watcher
from rowcast.adapters.postgres.database import open_database
from rowcast.api import Client, InvalidInput
from rowcast.api.operations.operator.apply.applying import apply
from rowcast.api.operations.operator.erase import erase
from tests.adapters.exposing import expose, public_events
from tests.adapters.shop import add_orders, track_orders
from tests.api.operations.operator.aged_log import ids_at
from tests.api.rest.test_streams import open_stream, received
from tests.support.waiting import wait_for

PUBLIC = {"public": "true"}
FILE = """
[[tables]]
name = "orders"
resource = "order"

[[exposures]]
type = "order.paid"
topic = "order.updated"
filter = { status = "paid" }
fields = ["id", "twice"]
lookup = "payloads"
"""


@pytest.fixture
def orders(db):
    track_orders(db)
    expose(db)


def test_reading_and_following(db, orders, server, api, drain, cli, monkeypatch):
    # So that only a notification can wake a reader in time.
    monkeypatch.setattr(log_watcher, "POLL_SECONDS", 600)
    add_orders(db, 1, 3)
    drain()
    first, second, third = events = api.get("/api/events", params=PUBLIC | {"since": 0}).json()["events"]
    assert first == {
        "id": first["id"],
        "type": "order.changed",
        "resource": "order",
        "resourceId": "1",
        "occurredAt": first["occurredAt"],
        "data": {"id": 1, "status": "new"},
        "changed": [],
        "previous": {},
        "truncated": False,
    }

    def listed(**query):
        return api.get("/api/events", params=PUBLIC | query).json()

    assert listed(limit=2) == {"events": [third, second], "nextCursor": second["id"]}
    assert (
        listed(resourceId=2)["events"] == listed(filter="data.id == 2", type="order.*")["events"] == [second]
    )
    assert [listed(**{name: "x"})["field"] for name in ("actor", "busTopic")] == ["actor", "busTopic"]
    assert listed(timeout=5)["field"] == api.get("/api/events?since=0&timeout=5").json()["field"] == "timeout"
    private = api.get("/api/events").json()["events"]
    assert {event["type"] for event in private} == {"order.created"}
    assert api.get(f"/api/events/{first['id']}", params=PUBLIC).json() == first
    for client, id, query in (
        (api, first, {}),
        (api, private[0], PUBLIC),
        (server.client(store="b"), first, PUBLIC),
    ):
        assert client.get(f"/api/events/{id['id']}", params=query).status_code == 404

    tailed = cli("tail", "--public", "--last", 2, "--no-follow", "--json").stdout
    assert list(map(json.loads, tailed.splitlines())) == events[1:]
    with Client(server.url, server.token()) as client:
        assert [event.data["id"] for event in client.public_events(page_size=2)] == [3, 2, 1]
        assert next(iter(client.follow_public(since=second["id"]))) == client.public_event(third["id"])
        with pytest.raises(InvalidInput, match="public_events"):
            client.events(public=True)

    # With a lookup, the public event comes in a transaction of its own.
    db.execute("create view payloads as select id, id * 2 as twice from orders")
    expose(db, fields=["twice"], lookup="payloads")
    with ExitStack() as stack, ThreadPoolExecutor() as threads:
        lines, start = open_stream(stack, api, params=PUBLIC)
        poll = threads.submit(listed, since=start, timeout=20_000)
        wait_for(lambda: server.runtime.open_streams["default"] == 2)
        add_orders(db, 4)
        drain()
        assert start == third["id"]
        (polled,) = poll.result()["events"]
        assert (polled, polled["data"]) == (next(received(lines)), {"twice": 8})


def test_the_catalog_fits_real_events_and_its_example_is_sent_as_a_test(
    db, server, api, subscribe, receiver, drain
):
    db.execute("""
        create type mood as enum ('glad', 'sad'); create type crate as (n int, span interval);
        create domain price as numeric;
        create table things (
            id uuid primary key default gen_random_uuid(), mood mood default 'sad',
            crate crate default '(1,1 day)', price price not null default 9.99,
            tags text[] default '{PRIVATE,null}', at timestamptz default now(), day date,
            local timestamp default now(), doc jsonb default '[1]', ok bool default true,
            n bigint default 1, bytes bytea default 'a', span int4range default '[1,2)');
        select rowcast.track('things', resource => 'thing')""")
    fields = db.execute("select visible from rowcast.tracked_tables").fetchone()[0]
    expose(db, "thing.made", "thing.created", fields, description="A thing was made")
    customer = subscribe(public=True, topics=["other.*"])
    db.execute("insert into things default values")
    drain()

    (entry,) = api.get("/api/catalog").json()["types"]
    schema = entry["schema"]
    assert (entry["type"], entry["description"], list(schema["properties"])) == (
        "thing.made",
        "A thing was made",
        fields,
    )
    assert schema["properties"]["price"] == {"type": "number"}
    assert schema["properties"]["mood"] == {"type": ["string", "null"], "enum": ["glad", "sad", None]}
    (real,) = api.get("/api/events", params=PUBLIC).json()["events"]
    for data in real["data"], entry["example"]:
        jsonschema.validate(data, schema, format_checker=jsonschema.FormatChecker())
    assert "PRIVATE" not in json.dumps(entry)
    (exposure,) = server.client(operator=True).get("/api/exposures").json()["exposures"]
    assert (exposure["topic"], exposure["fields"], exposure["faults"]) == ("thing.created", fields, [])
    assert api.get("/api/exposures").status_code == 403

    path = f"/api/subscriptions/{customer['id']}"
    tested = api.post(f"{path}/test", json={"type": "thing.made"}).json()
    api.post(f"{path}/test")
    example, ping = (json.loads(request.body) for request in receiver.requests)
    assert (tested["delivery"]["status"], tested["delivery"]["eventType"]) == ("delivered", "thing.made")
    assert example["data"]["object"] == tested["event"]["data"] == entry["example"]
    assert (example["subject"], ping["type"]) == (f"thing/{entry['example']['id']}", "test.ping")
    assert all(each["data"]["test"] is True and "actor" not in each["data"] for each in (example, ping))
    for id, type in (customer["id"], "thing.unknown"), (subscribe()["id"], "thing.made"):
        assert api.post(f"/api/subscriptions/{id}/test", json={"type": type}).json()["field"] == "type"

    assert api.get(f"/api/events/{example['id']}", params=PUBLIC).status_code == 404
    assert (
        api.get("/api/events", params=PUBLIC | {"resourceId": entry["example"]["id"]}).json()["events"] == []
    )
    api.patch(path, json={"topics": ["*"]})
    api.post(f"{path}/replay", json={"since": 0})
    drain()
    assert [request.json()["id"] for request in receiver.requests[2:]] == [real["id"]]
    assert api.get("/api/events", params={"type": "test.*"}).json()["events"] == []

    portal = server.portal()
    assert portal.get("/api/catalog").json()["types"] == [entry]
    db.execute("select rowcast.track('things', resource => 'thing', redact => '{price}')")
    (narrower,) = portal.get("/api/catalog").json()["types"]
    assert set(narrower["example"]) == set(fields) - {"price"}


def test_retries_erasure_and_retention(db, orders, api, subscribe, receiver, drain, operate, settings):
    expose(db, fields=["status", "total"])
    customer = subscribe(public=True, ordered=True, retries=1)
    receiver.respond = lambda request: 400
    db.execute("insert into orders values (1, 'new', 1.10), (2, 'new', 2); update orders set status = 'paid'")
    drain()
    first, *_ = public_events(db)
    (dead,) = api.get("/api/deliveries", params={"eventId": first.id}).json()["deliveries"]
    assert (dead["status"], dead["eventType"]) == ("failed", "order.changed")
    receiver.respond, receiver.requests[:] = (lambda request: 200), []
    assert api.post("/api/deliveries/retry", json={}).json() == {"retried": 4}
    keys = db.execute("select count(distinct ordering_key) from rowcast.pending_deliveries").fetchone()
    assert keys == (2,)

    removed = operate(erase, "order", "2", "default").removed
    assert (removed["public events"], removed["pending deliveries"]) == (2, 2)
    db.execute("select rowcast.unexpose('order.changed')")
    drain()
    sent = [request.json()["data"]["object"] for request in receiver.requests]
    assert sent == [{"status": status, "total": Decimal("1.10")} for status in ("new", "paid")]

    # The first two are past retention, but a pending delivery still needs the second.
    old, held = ids_at(100, 2)
    api.post(f"/api/subscriptions/{customer['id']}/test")
    for event, id in zip(public_events(db), (old, held), strict=True):
        db.execute("update rowcast.public_events set id = %s where id = %s", [id, event.id])
    db.execute("delete from rowcast.finished_deliveries")
    db.execute(
        "insert into rowcast.pending_deliveries values ('d', %s, 'default', %s, 'a.b')",
        [customer["id"], held],
    )

    async def retain():
        async with open_database(settings) as database:
            await run_retention(database, settings)

    asyncio.run(retain())
    assert db.execute("select id from rowcast.public_events").fetchall() == [(held,)]
    before = {"since": ids_at(200, 1)[0]}
    assert api.get("/api/events", params=PUBLIC | before).status_code == 410
    assert api.post(f"/api/subscriptions/{customer['id']}/replay", json=before).status_code == 410
    assert api.get("/api/events", params=before).status_code == 200


def test_exposures_in_a_file(db, operate):
    db.execute(
        "create table orders (id int primary key, status text); create table tags (id int primary key)"
    )
    db.execute("create view payloads as select id, id * 2 as twice from orders")

    def run(text, prune=False):
        changes = operate(apply, text.encode(), {}, prune=prune, dry_run=False)
        return {f"{change.action} {change.what}": change.details for change in changes}

    assert list(run(FILE)) == ["create table public.orders", "create exposure order.paid"]
    assert run(FILE) == {}
    assert run(FILE + 'key = "twice"') == {"update exposure order.paid": ['key: (default) -> "twice"']}
    for field, text in [
        ("fields", FILE.replace('"twice"', '"thrice"')),
        ("lookup", FILE.replace("payloads", "nothing")),
        ("filter", FILE.replace('{ status = "paid" }', '"status = 1"')),
        # Hiding a column that the same file exposes can't be meant.
        ("fields", FILE.replace('"twice"', '"status"').replace('"order"', '"order"\nexclude = ["status"]')),
    ]:
        with pytest.raises(InvalidInput, match=rf"\[\[exposures\]\] entry 1 \(order.paid\), {field}"):
            run(text)
    moved = FILE.replace("order.updated", "tag.created") + '[[tables]]\nname = "tags"\nresource = "tag"'
    assert "update exposure order.paid" in run(moved)
    assert "delete exposure order.paid" in run(FILE.partition("[[exposures]]")[0], prune=True)
    assert db.execute("table rowcast.exposures").fetchall() == []
