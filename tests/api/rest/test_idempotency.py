import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from rowcast.adapters.jobs.retention import run_retention
from rowcast.api.operations.log import emitting
from tests.adapters.targets.flow.making import flow_of, note

URL = "https://crm.example.com/hook"
KEY = {"Idempotency-Key": "the-clients-key"}
SUBSCRIPTION = {"name": "n", "topics": ["a.b"], "target": {"url": URL, "secret": "hunter2"}}
NEW = {
    "/api/subscriptions": SUBSCRIPTION,
    "/api/v1/webhooks": {"name": "n", "url": URL, "events": ["a.b"]},
    "/api/flows": flow_of(note()),
    "/api/stores": {"id": "acme", "name": "n"},
}


def subscribe_once(client, **fields):
    return client.post("/api/subscriptions", json=SUBSCRIPTION | fields, headers=KEY)


@pytest.mark.parametrize("route", NEW)
def test_repeats_give_the_first_object_even_when_they_race(server, route):
    api, body = server.client(operator=True), NEW[route]
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: api.post(route, json=body, headers=KEY), range(6)))
    reordered = json.dumps(dict(reversed(body.items())), indent=2)
    answers.append(api.post(route, content=reordered, headers=KEY))
    assert {(answer.status_code, answer.text) for answer in answers} == {(201, answers[0].text)}
    refusal = api.post(route, json=body | {"name": "other"}, headers=KEY)
    assert (refusal.status_code, refusal.json()["field"]) == (409, "Idempotency-Key")
    (listed,) = api.get(route).json().values()
    assert [each for each in listed if each["id"] != "default"] == [answers[0].json()]


def test_a_key_belongs_to_one_token_store_and_route(server, api):
    operator = server.client(operator=True)
    server.token(store="acme")
    answers = [
        subscribe_once(api),
        subscribe_once(operator),
        subscribe_once(operator, storeId="acme"),
        api.post("/api/v1/webhooks", json=NEW["/api/v1/webhooks"], headers=KEY),
        *(api.post("/api/subscriptions", json=SUBSCRIPTION, headers={"Idempotency-Key": ""}) for _ in "ab"),
    ]
    assert len({answer.json()["id"].removeprefix("wh_") for answer in answers}) == 6
    assert subscribe_once(operator, storeId="default").json() == answers[1].json()


def test_a_refused_create_leaves_its_key_free_and_a_repeat_needs_no_room(make_server, settings, subscribe):
    api = make_server(replace(settings, max_subscriptions=1)).client()
    other = subscribe(api)
    assert "ROWCAST_MAX_SUBSCRIPTIONS" in subscribe_once(api, name="refused").json()["error"]
    api.delete(f"/api/subscriptions/{other['id']}")
    path = f"/api/subscriptions/{subscribe_once(api).json()['id']}"
    edited = api.patch(path, json={"name": "edited"})
    repeat = subscribe_once(api)
    assert (repeat.json(), repeat.headers["etag"]) == (edited.json(), edited.headers["etag"])

    api.delete(path)
    refusal = subscribe_once(api)
    assert refusal.status_code == 409
    assert "has been deleted" in refusal.json()["error"]


@pytest.mark.parametrize(("path", "field"), [("/api/tokens", "name"), ("/api/portal-links", "actor")])
def test_repeating_a_tokens_creation_revokes_the_earlier_token(server, api, path, field):
    def create(name="ci"):
        return api.post(path, json={field: name}, headers=KEY)

    def works(token):
        return server.client_with(token).get("/api/me").status_code == 200

    tokens = [create().json()["token"] for _ in range(3)]
    assert create("other").status_code == 409
    assert list(map(works, tokens)) == [False, False, True]
    with ThreadPoolExecutor(4) as pool:
        tokens += pool.map(lambda _: create().json()["token"], range(4))
    assert sum(map(works, tokens)) == 1


def test_a_repeated_event_is_recorded_once(api, drain, monkeypatch):
    monkeypatch.setattr(emitting, "RECEIPT_SECONDS", 0)

    def publish(topic, headers=KEY, **fields):
        path = f"/api/v1/events/topics/{topic}/publish"
        return api.post(path, json={"type": "c.d", **fields}, headers=headers)

    def send():
        emitted = api.post("/api/events", json={"type": "a.b"}, headers=KEY)
        return [emitted, publish("one"), publish("two", deduplicationKey="d")]

    publish("two", headers={}, deduplicationKey="d")
    assert [answer.status_code for answer in send() + send()] == [202] * 6
    drain()
    answers = send()
    assert [answer.status_code for answer in answers] == [201, 200, 200]
    drain()
    logged = [event["id"] for event in api.get("/api/events").json()["events"]]
    assert sorted(logged) == sorted(answer.json()["id"].removeprefix("evt_") for answer in answers)


def test_a_key_lasts_24_hours_and_is_then_removed(server, api, db):
    def age_keys(interval):
        db.execute("update rowcast.idempotency_keys set expires_at = expires_at - %s::interval", [interval])

    def kept_after_retention():
        server.call(lambda context: run_retention(context.runtime.database, server.settings))
        return [row.object_id for row in db.execute("select object_id from rowcast.idempotency_keys")]

    first = subscribe_once(api).json()["id"]
    age_keys("23 hours 50 minutes")
    assert kept_after_retention() == [subscribe_once(api).json()["id"]] == [first]
    age_keys("10 minutes")
    second = subscribe_once(api, name="other").json()["id"]
    assert first != second == subscribe_once(api, name="other").json()["id"]
    age_keys("24 hours")
    assert kept_after_retention() == []


def test_a_kept_key_reveals_neither_itself_nor_the_body(api, db):
    made = [
        api.post("/api/subscriptions", json=SUBSCRIPTION, headers={"Idempotency-Key": key}).json()["id"]
        for key in ("one", "two" * 2000)
    ]
    rows = db.execute("select * from rowcast.idempotency_keys order by expires_at").fetchall()
    assert [(len(key), len(digest), id) for key, digest, id, _ in rows] == [(32, 32, id) for id in made]
    # Equal bodies have different digests, so a guess at a body can't be tested without its key.
    assert rows[0].body_digest != rows[1].body_digest
