import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from standardwebhooks import Webhook

from rowcast.api.operations.subscriptions import subscriptions
from rowcast.api.operations.subscriptions.shapes import NewSubscription, NewTarget
from rowcast.core.errors import InvalidInput

URL = "https://crm.example.com/hook"
VALID = {"name": "crm", "topics": ["order.*"], "target": {"url": URL}}


def numbers(receiver):
    return sorted(request.json()["data"]["object"]["n"] for request in receiver.requests)


def test_a_subscription_is_created_read_edited_and_deleted(api):
    created = api.post("/api/subscriptions", json=VALID).json()
    path, target = f"/api/subscriptions/{created['id']}", created["target"]
    assert re.fullmatch("[0-9a-f]{64}", target["secret"])
    assert created == VALID | {
        **{name: created[name] for name in ("id", "createdAt", "updatedAt")},
        **dict.fromkeys(
            ["filter", "lastDeliveryAt", "lastStatus", "lastError", "disabledReason", "busTopic"]
        ),
        **dict.fromkeys(["rateLimit", "retries", "retryMaxDelayMs", "heldUntil", "heldReason"]),
        "target": {"kind": "webhook", "url": URL}
        | {name: target[name] for name in ("secret", "standardSecret")},
        **dict.fromkeys(["batch", "coalesceMs"]),
        "enabled": True,
        "failureCount": 0,
        "format": "cloudevents",
        "headers": {},
        "ordered": False,
        "maxConcurrency": 32,
        "retryStrategy": "schedule",
        "timeoutMs": 10_000,
        "keepResponses": False,
        "requests": None,
        "deleteOldKeys": False,
        "contentType": "application/json",
        "public": False,
        "allStores": False,
        "fromPortal": False,
    }
    assert api.get("/api/subscriptions").json() == {"subscriptions": [created]}

    changes = {
        "name": "erp",
        "topics": ["*"],
        "filter": {"paid": 1},
        "format": "changes",
        "headers": {"X-Team": "a"},
        "ordered": True,
        "maxConcurrency": 2,
        "rateLimit": 0.5,
        "retries": 3,
        "retryStrategy": "exponential",
        "retryMaxDelayMs": 500,
        "timeoutMs": 900,
        "busTopic": "infra.alerts",
    }
    edited = api.patch(path, json=changes).json()
    assert edited == created | changes | {"updatedAt": edited["updatedAt"]} == api.get(path).json()
    assert api.patch(path, json={"filter": {"paid": True}}).json()["filter"]["paid"] is True
    cleared = api.patch(path, json={"filter": None, "rateLimit": None}).json()
    assert (cleared["filter"], cleared["rateLimit"], cleared["retries"]) == (None, None, 3)

    assert api.delete(path).status_code == 204
    assert [api.get(path).status_code, api.patch(path).status_code, api.delete(path).status_code] == [404] * 3


def test_a_bad_subscription_is_refused_with_its_field(api):
    path = f"/api/subscriptions/{api.post('/api/subscriptions', json=VALID).json()['id']}"
    for field, change in [
        ("name", {"name": "x" * 81}),
        ("name", {"name": "  "}),
        ("topics", {"topics": []}),
        ("topics", {"topics": ["order"]}),
        ("topics", {"topics": "order.*"}),
        ("filter", {"filter": "data.total = 1"}),
        ("filter", {"filter": {"total": {"above": 1}}}),
        ("target.url", {"target": {"url": "http://crm.example.com/"}}),
        ("target.url", {"target": {"url": ""}}),
        ("target.kind", {"target": {"url": URL, "kind": "queue"}}),
        ("target.secret", {"target": {"url": URL, "secret": "whsec_!"}}),
        ("target.bearer", {"target": {"url": URL, "bearer": "b"}}),
        ("target.bearer", {"target": {"url": URL, "kind": "agent", "bearer": "a\r\nX: y"}}),
        ("target.colour", {"target": {"url": URL, "colour": "red"}}),
        ("headers.X-A", {"headers": {"X-A": "a\r\nX-B: b"}}),
        ("headers.Webhook-Id", {"headers": {"Webhook-Id": "1"}}),
        (
            "headers.authorization",
            {"target": {"url": URL, "kind": "agent", "bearer": "b"}, "headers": {"authorization": "c"}},
        ),
        ("secret", {"secret": "one", "target": {"url": URL, "secret": "another"}}),
        ("failureCount", {"failureCount": 0}),
        ("id", {"id": "another"}),
        ("maxConcurrency", {"maxConcurrency": 0}),
        ("timeoutMs", {"timeoutMs": 10**30}),
        ("rateLimit", {"rateLimit": 0}),
        ("catchUp", {"catchUp": True}),
    ]:
        for answer in api.post("/api/subscriptions", json=VALID | change), api.patch(path, json=change):
            assert (answer.status_code, answer.json().get("field")) == (400, field), answer.text
    assert api.patch(path, json={"filter": "data.total = 1"}).json()["position"] == 11
    assert (
        api.post("/api/subscriptions", json={"topics": ["*"], "target": {"url": URL}}).json()["field"]
        == "name"
    )


def test_whatever_was_read_can_be_edited_and_sent_back(api, subscribe):
    agent = subscribe(target={"kind": "agent", "url": URL, "bearer": "hush"}, headers={"X-Key": "quiet"})
    hook = api.post("/api/v1/webhooks", json={"name": "crm", "url": URL, "events": ["order.*"]}).json()
    trigger, actions = {"type": "event", "topics": ["*"]}, [{"type": "wake_agent", "url": URL, "bearer": "b"}]
    flow = api.post("/api/flows", json={"name": "crm", "trigger": trigger, "actions": actions}).json()
    for path in (
        f"/api/subscriptions/{agent['id']}",
        f"/api/v1/webhooks/{hook['id']}",
        f"/api/flows/{flow['id']}",
        "/api/stores/default",
    ):
        edited = api.get(path).json() | {"name": "erp"}
        assert api.patch(path, json=edited).json() | {"updatedAt": 0} == edited | {"updatedAt": 0}
        assert api.patch(path, json=edited | {"colour": "red"}).json()["field"] == "colour"


def test_sending_back_a_readers_view_keeps_the_credentials(server, api, subscribe):
    created = subscribe(target={"kind": "agent", "url": URL, "bearer": "hush"}, headers={"X-Key": "quiet"})
    path = f"/api/subscriptions/{created['id']}"
    assert api.patch(path, json=server.client("settings:read").get(path).json()).json() == created


def test_a_secret_may_stand_beside_the_target(api, subscribe):
    created = subscribe(secret="first")
    edited = api.patch(f"/api/subscriptions/{created['id']}", json={"secret": "second"}).json()
    assert [created["target"]["secret"], edited["target"]["secret"]] == ["first", "second"]
    assert subscribe(target=edited["target"])["target"] == edited["target"]


def test_null_restores_a_settings_default(api, subscribe):
    own = {"headers": {"X-A": "a"}, "maxConcurrency": 2, "retryStrategy": "exponential", "timeoutMs": 5}
    plain, path = subscribe(), f"/api/subscriptions/{subscribe(**own)['id']}"
    for seen in subscribe(**dict.fromkeys(own)), api.patch(path, json=dict.fromkeys(own)).json():
        assert [seen[name] for name in own] == [plain[name] for name in own]


def test_other_faces_get_a_default_name_and_the_same_limits(server):
    new = NewSubscription(topics=["*"], target=NewTarget(URL))
    assert server.call(subscriptions.create_subscription, new).name == "crm.example.com"
    new.retries = 0
    with pytest.raises(InvalidInput, match="retries"):
        server.call(subscriptions.create_subscription, new)


def test_credentials_are_hidden_from_readers_and_a_bearer_from_all(server, api, subscribe):
    created = subscribe(target={"kind": "agent", "url": URL, "bearer": "hush"}, headers={"X-Key": "quiet"})
    assert (created["target"]["bearerSet"], created["headers"]) == (True, {"X-Key": "quiet"})
    assert "hush" not in api.get("/api/subscriptions").text
    reader, path = server.client("settings:read"), f"/api/subscriptions/{created['id']}"
    for seen in reader.get(path).json(), *reader.get("/api/subscriptions").json()["subscriptions"]:
        assert seen["target"] == {"kind": "agent", "url": URL, "bearerSet": True}
        assert seen["headers"] == {"X-Key": "[redacted]"}
    api.patch(path, json={"target": {"kind": "webhook"}})
    assert api.patch(path, json={"target": {"kind": "agent"}}).json()["target"]["bearerSet"] is False


def test_pointing_events_somewhere_needs_the_right_to_read_them(server, subscribe):
    blind, path = server.client("settings:write"), f"/api/subscriptions/{subscribe()['id']}"
    assert blind.post("/api/subscriptions", json=VALID).status_code == 403
    for change in {"target": {"url": URL}}, {"topics": ["*"]}, {"filter": "true"}, {"busTopic": "a"}:
        assert blind.patch(path, json=change).status_code == 403
    assert blind.patch(path, json={"enabled": False, "topics": ["order.*"]}).status_code == 200


def test_the_limit_holds_under_a_race(make_server, settings, db):
    db.execute(f"alter database {db.info.dbname} set default_transaction_isolation = 'repeatable read'")
    server = make_server(settings)
    api = server.client()
    with ThreadPoolExecutor(30) as pool:
        answers = list(pool.map(lambda _: api.post("/api/subscriptions", json=VALID), range(30)))
    assert sorted(answer.status_code for answer in answers) == [201] * 20 + [409] * 10
    assert server.client(store="acme").post("/api/subscriptions", json=VALID).status_code == 201
    api.delete(f"/api/subscriptions/{api.get('/api/subscriptions').json()['subscriptions'][0]['id']}")
    assert api.post("/api/subscriptions", json=VALID).status_code == 201


@pytest.mark.parametrize(
    ("reason", "resume", "expected"),
    [
        (None, {}, [2]),
        (None, {"catchUp": True}, [1, 2]),
        ("410", {}, [1, 2]),
        ("410", {"catchUp": False}, [2]),
    ],
)
def test_resuming_catches_up_when_asked_or_after_being_disabled(
    api, db, subscribe, emit, drain, receiver, reason, resume, expected
):
    path = f"/api/subscriptions/{subscribe()['id']}"
    api.patch(path, json={"enabled": False})
    db.execute("update rowcast.subscribers set disabled_reason = %s", [reason])
    emit(n=1)
    drain()
    assert api.patch(path, json={"enabled": True, **resume}).json()["disabledReason"] is None
    emit(n=2)
    drain()
    assert numbers(receiver) == expected


def test_both_keys_sign_after_a_rotation(api, subscribe, receiver):
    old = subscribe(target={"url": receiver.url, "secret": "whsec_c2l4dGVlbi1ieXRlLWtleQ=="})
    path = f"/api/subscriptions/{old['id']}"
    new = api.post(f"{path}/rotate-secret").json()
    assert new["target"]["secret"] != old["target"]["secret"] == old["target"]["standardSecret"]
    api.post(f"{path}/test")
    (request,) = receiver.requests
    for subscription in old, new:
        Webhook(subscription["target"]["standardSecret"]).verify(request.body, request.headers)


def test_edits_are_recorded_as_the_tokens_doing(api, subscribe, drain):
    path = f"/api/subscriptions/{subscribe()['id']}"
    for _ in range(2):
        api.patch(path, json={"name": "erp"})
    api.delete(path)
    drain()
    actor = api.get("/api/me").json()["actor"]
    assert [(event["type"], event["actor"]) for event in api.get("/api/events?since=0").json()["events"]] == [
        (f"subscription.{verb}", actor) for verb in ("created", "updated", "deleted")
    ]


def test_named_secrets_fill_headers_and_never_come_out(api, subscribe, receiver):
    assert api.put("/api/secrets/CRM_KEY", json={"value": "old"}).json()["name"] == "CRM_KEY"
    assert "hush" not in api.put("/api/secrets/CRM_KEY", json={"value": "hush\n"}).text
    assert [set(secret) for secret in api.get("/api/secrets").json()["secrets"]] == [{"name", "updatedAt"}]
    api.post(f"/api/subscriptions/{subscribe(headers={'X-Key': 'k {{secrets.CRM_KEY}}'})['id']}/test")
    assert receiver.requests[0].headers["x-key"] == "k hush"
    assert api.put("/api/secrets/CRM_KEY", json={"value": "a\nb"}).json()["field"] == "value"
    assert api.put("/api/secrets/a b", json={"value": "a"}).json()["field"] == "name"
    assert [api.delete("/api/secrets/CRM_KEY").status_code for _ in range(2)] == [204, 404]


def test_the_minimal_view_is_keyed_by_url_and_updated_covers_created(api):
    def put(events):
        return api.put("/api/webhooks", json={"url": URL, "events": events})

    with ThreadPoolExecutor(5) as pool:
        assert {answer.status_code for answer in pool.map(put, [["page.deleted"]] * 5)} == {200}
    for events in ["order.created", "order.updated"], ["order.updated"]:
        assert put(events).json() == {"url": URL, "events": events}
        assert api.get("/api/webhooks").json() == {"webhooks": [{"url": URL, "events": events}]}
        (subscription,) = api.get("/api/subscriptions").json()["subscriptions"]
        assert sorted(subscription["topics"]) == ["order.created", "order.updated"]
    assert put(["order"]).json()["field"] == "events"
    api.post("/api/subscriptions", json=VALID)
    assert put(["*"]).status_code == 409
