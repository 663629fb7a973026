import hashlib
import hmac
import json
from decimal import Decimal
from urllib.parse import parse_qsl, unquote

import pytest
from msgspec.structs import replace

AWKWARD = [
    'a"b\\c', "../../admin", "a/b?c=d&e#f", "%2e%2e", "%2F", "a b+c;*", "line\r\nHost: x", "Zoë 🙂", "...",
    "{{secrets.TOKEN}}",
]  # fmt: skip
TOKEN = "T0123/B0456/very-secret+token"


def deliveries(api, **query):
    return api.get("/api/deliveries", params=query).json()["deliveries"][::-1]


@pytest.mark.parametrize("sender", ["httpx", "native"])
def test_row_text_stays_text_in_a_path_a_query_and_a_body(
    api, subscribe, emit, drain, receiver, settings, sender
):
    api.put("/api/secrets/TOKEN", json={"value": TOKEN})
    body = [{"name": "<{{data.name}}>", "all": "{{data | json}}", "none": "{{data.x | json}}", "n": 1}]
    created = subscribe(
        target={"url": f"{receiver.url}/?v=1"},
        requests=[
            {"topics": ["order.gone"], "method": "DELETE", "path": "/{{secrets.TOKEN}}/{{resourceId}}"},
            {"topics": ["order.seen"], "method": "PATCH"},
            {
                "topics": ["*.placed"],
                "method": "PUT",
                "path": "/d/{{data.name}}?q={{data.name}}&z=é",
                "body": body,
            },
        ],
    )
    for name in AWKWARD:
        emit(name=name, big=2**70)
    for verb in ("gone", "seen", "other"):
        emit(f"order.{verb}", "7/8")
    receiver.respond = lambda request: 404 if request.method == "DELETE" else 200
    drain(replace(settings, sender=sender))

    names = []
    for request in (each for each in receiver.requests if each.method == "PUT"):
        path, query = request.path.split("?")
        *start, last = path.split("/")
        names.append(name := unquote(last))
        assert start == ["", "hook", "d"]
        assert parse_qsl(query) == [("v", "1"), ("q", name), ("z", "é")]
        assert request.json() == [
            {"name": f"<{name}>", "all": {"name": name, "big": 2**70}, "none": None, "n": 1}
        ]
        signature = hmac.new(created["target"]["secret"].encode(), request.body, hashlib.sha256).hexdigest()
        assert request.headers["x-rowcast-signature"].endswith(signature)
    assert sorted(names) == sorted(AWKWARD)

    others = {each.method: each for each in receiver.requests}
    assert (others["DELETE"].path, others["DELETE"].body) == (f"/hook/{TOKEN}/7%2F8?v=1", b"")
    assert "content-type" not in others["DELETE"].headers
    assert (others["PATCH"].path, others["PATCH"].json()["type"]) == ("/hook/?v=1", "order.seen")
    assert (others["POST"].path, others["POST"].json()["type"]) == ("/hook/?v=1", "order.other")
    assert {(each["status"], each["attempt"]) for each in deliveries(api)} == {("delivered", 1)}


def test_a_template_that_cannot_be_filled_ends_only_its_delivery(api, subscribe, emit, drain, receiver):
    created = subscribe(requests=[{"path": "/{{data.id}}", "body": {"wide": "{{data.wide | json}}"}}])
    emit(id=1)
    for value in (None, "", ".", "..", "é" * 1000):
        emit(id=value)
    emit(id=2, wide={f"member {number}": number for number in range(5000)})
    drain()
    first, *failed = sorted(deliveries(api), key=lambda each: each["eventId"])
    assert (first["status"], [each.path for each in receiver.requests]) == ("delivered", ["/hook/1"])
    assert {(each["status"], each["error"], each["attempt"]) for each in failed} == {
        ("failed", "template", 1)
    }
    assert [each["errorDetail"] for each in failed] == [
        *["requests[0].path: {{data.id}} is missing, null or empty, which a path can't hold."] * 2,
        *["requests[0].path: {{data.id}} is a dot or two, which a path can't hold."] * 2,
        "Filled in, the path is longer than 4,096 characters.",
        "requests[0].body: The event was cut to size, and has no data.wide.",
    ]
    path = f"/api/subscriptions/{created['id']}"
    assert api.get(path).json()["failureCount"] == 0

    api.patch(path, json={"requests": None, "contentType": "application/cloudevents+json"})
    api.post(f"/api/deliveries/{failed[0]['id']}/retry")
    drain()
    assert receiver.requests[-1].headers["content-type"] == "application/cloudevents+json"
    assert receiver.requests[-1].json()["id"] == failed[0]["eventId"]


def test_a_secret_in_a_path_is_shown_nowhere(api, db, subscribe, emit, drain, receiver, caplog):
    created = subscribe(requests=[{"path": "/{{secrets.TOKEN}}"}], retries=1, keepResponses=True)
    emit()
    drain()
    (unset,) = deliveries(api)
    assert (unset["error"], unset["errorDetail"]) == (
        "missing",
        "A path uses the secret TOKEN, which is not set.",
    )

    api.put("/api/secrets/TOKEN", json={"value": TOKEN})
    quoted = f"{TOKEN} {TOKEN.replace('+', '%2B')} {json.dumps(TOKEN).replace('/', chr(92) + '/')}"
    receiver.respond = lambda request: (403, {}, quoted.encode())
    api.post(f"/api/deliveries/{unset['id']}/retry")
    drain()
    assert [each.path for each in receiver.requests] == [f"/hook/{TOKEN}"]
    assert deliveries(api)[0]["responseBody"].count("[redacted]") == 3
    query = {"subscription": created["id"], "eventId": unset["eventId"]}
    preview = api.post("/api/subscriptions/preview", json=query)
    assert preview.json()["url"] == receiver.url + "/{{secrets.TOKEN}}"
    shown = [api.get(f"/api/{name}").text for name in ("subscriptions", "deliveries", "events", "secrets")]
    assert "very-secret" not in "".join([*shown, preview.text, caplog.text])


def test_settings_that_cannot_work_are_refused_by_name(api, server, subscribe, receiver):
    def entry(**fields):
        return {"requests": [fields]}

    path = f"/api/subscriptions/{subscribe()['id']}"
    for fields, field, reason in [
        ({"target": {"url": receiver.url + "/{{resourceId}}"}}, "target.url", "`requests`"),
        (entry(method="GET"), "requests[0].method", "POST, PUT"),
        (entry(url="/x"), "requests[0].url", "not a known field"),
        (entry(topics=["order"]), "requests[0].topics", "never match"),
        (entry(path="{{resourceId}}"), "requests[0].path", "starts with /"),
        (entry(path="/a/%2E./b"), "requests[0].path", "segment"),
        (entry(path="/%{{data.a}}"), "requests[0].path", "%25"),
        (entry(path="/a#b"), "requests[0].path", "%23"),
        (entry(path="/{{data.a"), "requests[0].path", "no closing"),
        (entry(path="/{{data.a | json}}"), "requests[0].path", "helper"),
        (entry(body={"a": ["{{dta.a}}"]}), "requests[0].body.a[0]", "data"),
        (entry(body="{{secrets.A}}"), "requests[0].body", "path or a header"),
        (entry(body=["{{id}}"] * 201), "requests[0].body", "200 paths"),
        ({"requests": [{}, {"method": "PUT"}]}, "requests[0].topics", "Put it last"),
        (entry() | {"deleteOldKeys": True}, "deleteOldKeys", "ordered"),
        ({"contentType": "text/plain"}, "contentType", "application/json"),
        ({"contentType": "application/cloudevents+json", "format": "changes"}, "contentType", "cloudevents"),
    ]:
        new = {"name": "n", "topics": ["a.b"], "target": {"url": receiver.url}} | fields
        for answer in api.post("/api/subscriptions", json=new), api.patch(path, json=fields):
            assert (answer.status_code, answer.json()["field"]) == (400, field), fields
            assert reason in answer.json()["error"]

    with_secret = new | entry(path="/{{secrets.A}}") | {"format": "cloudevents", "public": True}
    assert "named secrets" in api.post("/api/subscriptions", json=with_secret).json()["error"]
    assert server.client("settings:write").patch(path, json=entry(path="/elsewhere")).status_code == 403


def test_a_preview_is_the_request_without_its_secrets(api, server, subscribe, emit, drain, receiver):
    created = subscribe(
        headers={"X-Key": "key-of-the-team"},
        requests=[{"method": "PUT", "path": "/{{data.name}}", "body": {"total": "{{data.total | json}}"}}],
    )
    emit(name="a/b", total=0.1)
    drain()
    (sent,) = receiver.requests
    event_id = deliveries(api)[0]["eventId"]

    def preview(subscription, client=api):
        return client.post(
            "/api/subscriptions/preview", json={"subscription": subscription, "eventId": event_id}
        )

    for subscription in (created["id"], created):
        shown = preview(subscription).json()
        assert (shown["method"], shown["url"]) == ("PUT", f"{receiver.url}/a%2Fb")
        assert shown["body"].encode() == sent.body
        assert {name.lower() for name in shown["headers"]} == sent.headers.keys() - {"host", "content-length"}
        hidden = {name for name, value in shown["headers"].items() if value == "[redacted]"}
        assert hidden == {"X-Key", "webhook-signature", "X-Rowcast-Signature"}
    assert sent.json() == {"total": Decimal("0.1")}
    assert created["requests"] == [
        {"method": "PUT", "path": "/{{data.name}}", "body": {"total": "{{data.total | json}}"}}
    ]

    draft = {
        "topics": ["a.b"],
        "target": {"url": receiver.url, "oauth2": {"tokenUrl": receiver.url, "clientId": "c"}},
    }
    shown = preview(draft).json()
    assert (shown["headers"]["Authorization"], json.loads(shown["body"])["id"]) == (
        "Bearer [redacted]",
        event_id,
    )
    assert preview(draft | {"requests": [{"path": "/{{data.x}}"}]}).json()["field"] == "requests[0].path"
    batch = preview(draft | {"batch": {"maxEvents": 10}}).json()
    assert [each["id"] for each in json.loads(batch["body"])] == [event_id]
    assert preview(draft | {"retries": 0}).json()["field"] == "retries"
    assert preview(draft, server.client("settings:read")).status_code == 403
    for subscription in (draft, created["id"]):
        assert preview(subscription, server.client(store="other")).status_code == 404
    assert len(receiver.requests) == 1


def test_a_public_subscriptions_templates_see_only_the_public_event(api, db, subscribe, drain, receiver):
    db.execute("create table orders (id int primary key, total int, margin int)")
    db.execute("select rowcast.track('orders', resource => 'order')")
    db.execute("select rowcast.expose('order.placed', topic => 'order.created', fields => '{total}')")
    body = ["{{data | json}}", "{{data.margin}}{{resourceId}}{{actor}}"]
    created = subscribe(public=True, requests=[{"body": body}])
    db.execute("insert into orders values (1, 20, 5)")
    drain()
    assert [each.json() for each in receiver.requests] == [[{"total": 20}, ""]]

    def preview(event_id):
        return api.post(
            "/api/subscriptions/preview", json={"subscription": created["id"], "eventId": event_id}
        )

    assert preview(deliveries(api)[0]["eventId"]).json()["body"].encode() == receiver.requests[0].body
    private = db.execute("select id from rowcast.events where type = 'order.created'").fetchone()
    assert preview(private.id).status_code == 404


@pytest.mark.parametrize("status", [404, 410])
def test_deleting_what_is_gone_counts_as_delivered(api, subscribe, emit, drain, receiver, status):
    receiver.respond = lambda request: status
    id = subscribe(requests=[{"method": "DELETE", "path": "/{{resourceId}}"}])["id"]
    emit(resource_id="1")
    drain()
    (delivery,) = api.get("/api/deliveries").json()["deliveries"]
    assert (delivery["status"], delivery["responseStatus"]) == ("delivered", status)
    assert api.get(f"/api/subscriptions/{id}").json()["enabled"]


def test_a_preview_for_all_stores_takes_any_stores_event(server, subscribe, emit, drain, receiver):
    operator = server.client(operator=True)
    saved = subscribe(operator, allStores=True)
    emit(store="acme")
    drain()
    (sent,) = receiver.requests

    def preview(subscription):
        query = {"subscription": subscription, "eventId": sent.json()["id"]}
        return operator.post("/api/subscriptions/preview", json=query)

    assert preview(saved["id"]).json()["body"] == preview(saved).json()["body"] == sent.body.decode()
    assert preview(saved | {"allStores": False}).status_code == 404
