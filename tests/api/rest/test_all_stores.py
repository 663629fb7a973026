"""Subscriptions that get every store's events, and that only operators see."""

import pytest
from msgspec.structs import replace

from rowcast.core.events.event import OPERATORS_STORE
from tests.support.waiting import wait_for


@pytest.fixture
def operator(server):
    return server.client(operator=True)


def stores_of(receiver):
    return sorted(request.json()["source"] for request in receiver.requests)


def test_it_gets_later_stores_events_in_their_own_envelopes_with_defaults_secrets(
    operator, subscribe, emit, receiver, make_receiver, worker, db
):
    operator.post("/api/stores", json={"id": "a", "source": "urn:shop:a"})
    for store, value in (("default", "ours"), ("a", "theirs")):
        assert operator.put("/api/secrets/KEY", json={"value": value, "storeId": store}).is_success
    made = subscribe(operator, allStores=True, headers={"X-Key": "{{secrets.KEY}}"})
    assert made["allStores"] is True
    batches = make_receiver()
    subscribe(operator, allStores=True, target={"url": batches.url}, batch={"maxEvents": 3, "maxWaitMs": 500})
    with db.transaction():
        for store in ("a", "later", "default"):
            emit(store=store, resource_id="1")
    receiver.wait_for(3)
    sources = ["urn:rowcast:default", "urn:rowcast:later", "urn:shop:a"]
    assert stores_of(receiver) == sources
    assert {request.headers["x-key"] for request in receiver.requests} == {"ours"}
    assert sorted(each["source"] for each in batches.wait_for(1)[0].json()) == sources

    operator.patch("/api/stores/a", json={"source": "urn:shop:renamed"})
    wait_for(lambda: emit(store="a") or "urn:shop:renamed" in stores_of(receiver))


def test_only_operators_see_it_its_deliveries_its_echoes_and_the_events_about_it(
    server, operator, subscribe, emit, receiver, make_receiver, drain, settings
):
    tenants = [server.client(store=store) for store in ("default", "a")]
    overheard = make_receiver()
    for tenant in tenants:
        subscribe(tenant, topics=["*", "delivery.failed"], target={"url": overheard.url})
    receiver.respond = lambda request: 500
    failing = subscribe(operator, name="private", allStores=True, retries=1, filter="data.missing != 1")
    sink = {"url": f"{server.url}/api/events/echo"}
    echoing = subscribe(operator, name="private", allStores=True, target=sink)
    alerts = make_receiver()
    subscribe(operator, topics=["delivery.failed"], target={"url": alerts.url}, storeId=OPERATORS_STORE)
    emit(store="a")
    emit(store="default")
    ping = operator.post(f"/api/subscriptions/{echoing['id']}/test").json()
    assert ping["delivery"]["status"] == "delivered"
    drain(replace(settings, public_url=server.url))

    def listed(**query):
        return operator.get("/api/deliveries", params=query).json()["deliveries"]

    dead = listed(subscriptionId=failing["id"], status="dead", storeId="a")
    assert sorted(each["storeId"] for each in dead) == ["a", "default"]
    assert (len(listed(status="dead")), len(listed(status="dead", storeId="a"))) == (2, 1)
    assert len(operator.get("/api/events/echo").json()["echoes"]) == 3
    assert operator.get(f"/api/deliveries/{dead[-1]['id']}/request").is_success
    assert len(alerts.requests) == 2
    about = operator.get("/api/events", params={"storeId": OPERATORS_STORE}).json()["events"]
    assert {each["type"] for each in about} == {"subscription.created", "test.ping", "delivery.failed"}
    assert [each["id"] for each in operator.get("/api/stores").json()["stores"]] == ["a", "default"]

    private = [failing["id"], echoing["id"], "private", *(each["id"] for each in dead)]
    assert not any(word.encode() in request.body for request in overheard.requests for word in private)
    for tenant in [*tenants, server.portal("a")]:
        for path in READS:
            assert not any(word in tenant.get(path).text for word in private), path
        assert tenant.get(f"/api/subscriptions/{failing['id']}").status_code == 404
        assert tenant.delete(f"/api/subscriptions/{failing['id']}").status_code == 404
        assert tenant.post("/api/deliveries/retry", json={}).json() == {"retried": 0}
        for each in dead:
            assert tenant.get(f"/api/deliveries/{each['id']}").status_code == 404
            assert tenant.post(f"/api/deliveries/{each['id']}/retry").status_code == 404
        body = {"topics": ["*"], "target": {"url": receiver.url}, "allStores": True}
        refused = tenant.post("/api/subscriptions", json={"name": "all", **body})
        assert refused.status_code == 403, refused.text
    for tenant in tenants:
        assert all(tenant.get(path).is_success for path in READS)
        assert tenant.get("/api/events/echo").json() == {"echoes": []}
        assert tenant.get("/api/status").json()["deadLetters"] == 0
        assert not any(each["deadLetters"] for each in tenant.get(ACTIVITY).json()["buckets"])
    activity = operator.get(ACTIVITY, params={"subscriberId": failing["id"]}).json()
    assert sum(each["deadLetters"] for each in activity["buckets"]) == 2
    for path in ("/api/tokens", "/api/portal-links"):
        assert "can have no token" in operator.post(path, json={"storeId": OPERATORS_STORE}).text
    assert operator.post("/api/deliveries/retry", json={}).json() == {"retried": 2}


ACTIVITY = "/api/activity/deliveries"
READS = [
    "/api/subscriptions",
    "/api/subscribers",
    "/api/webhooks",
    "/api/deliveries",
    "/api/events",
    "/api/events/echo",
    "/api/missing-fields",
]


def test_it_is_fixed_at_creation_and_catches_up_and_replays_every_store(
    operator, subscribe, emit, receiver, drain
):
    path = f"/api/subscriptions/{subscribe(operator, allStores=True, enabled=False)['id']}"
    refused = operator.patch(path, json={"allStores": False})
    assert (refused.status_code, refused.json()["field"]) == (400, "allStores")
    emit(store="a")
    emit(store="b")
    drain()
    body = {"topics": ["*"], "target": {"url": receiver.url}, "allStores": True, "storeId": "a"}
    assert operator.post("/api/subscriptions", json={"name": "all", **body}).json()["field"] == "allStores"
    assert operator.patch(path, json={"enabled": True, "catchUp": True}).is_success
    drain()
    replay = operator.post(f"{path}/replay", json={"since": "0"}).json()
    drain()
    assert stores_of(receiver) == ["urn:rowcast:a"] * 2 + ["urn:rowcast:b"] * 2
    assert operator.get(f"/api/replays/{replay['id']}").json() == {"done": True, "queued": 2}


def test_sql_and_toml_make_one_and_it_can_be_public(db, operator, receiver, drain, cli, tmp_path):
    db.execute("""
        create table orders (id int primary key, shop text, note text);
        select rowcast.track('orders', resource => 'order', store_column => 'shop');
        select rowcast.expose('order.placed', topic => 'order.created', fields => '{id}')""")
    subscribe = "select id from rowcast.subscribe('all', '{order.*}', %s, public => true, all_stores => true)"
    assert len({db.execute(subscribe, [receiver.url]).fetchone().id for _ in range(2)}) == 1
    db.execute("insert into orders values (1, 'a', 'private'), (2, 'b', 'private')")
    drain()
    assert stores_of(receiver) == ["urn:rowcast:a", "urn:rowcast:b"]
    assert not any(b"private" in request.body for request in receiver.requests)

    file = tmp_path / "rowcast.toml"
    file.write_text(f"""
        [[subscriptions]]
        name = "index"
        topics = ["*"]
        all_stores = true
        target = {{ url = "{receiver.url}" }}""")
    for _ in range(2):
        cli("apply", str(file))
    listed = operator.get("/api/subscriptions").json()["subscriptions"]
    assert [(each["name"], each["allStores"]) for each in listed] == [("all", True), ("index", True)]
