"""Walks the application's own route table, so that a new route is covered from the day it is added."""

import re

import pytest
from litestar.routes import HTTPRoute

from rowcast.api.operations.base.context import ALL_SCOPES
from rowcast.api.rest.openapi import endpoints_of

# All else under /api must refuse a request with no token.
PUBLIC = {"/healthz", "/readyz", "/schema", "/schema/openapi.json", "/api/login"}
# These need no scope, and tell a caller about itself, its store and whether a worker runs.
UNSCOPED = {"GET /api/me", "GET /api/status", "GET /api/stores", "GET /api/stores/{id:path}"}
# The least that is valid, for routes that need a body.
BODIES = {
    "POST /api/subscriptions/{id}/replay": {"since": "0"},
    "POST /api/flows/{id}/replay": {"since": "0"},
    "PUT /api/secrets/{name}": {"value": "theirs"},
}
MARK = "confidential"


def name_of(endpoint):
    return f"{endpoint.method} {endpoint.path}"


def send(client, endpoint, value="x", **fields):
    path = re.sub(r"\{.*?\}", value, endpoint.path.replace("{resource}", "order"))
    place = "params" if endpoint.method in ("GET", "DELETE") else "json"
    fields = BODIES.get(name_of(endpoint), {}) | fields
    with client.stream(endpoint.method, path, **{place: fields}) as answer:
        if not answer.headers.get("content-type", "").startswith("text/event-stream"):
            answer.read()
        return answer


@pytest.fixture
def guarded(server):
    return [endpoint for endpoint in endpoints_of(server.app) if not endpoint.is_public]


def test_no_route_answers_without_a_valid_token(server):
    routes = [
        (method, route.path_format)
        for route in server.app.routes
        if isinstance(route, HTTPRoute)
        for method in route.methods - {"OPTIONS"}
    ]
    described = {endpoint.path for endpoint in endpoints_of(server.app)}
    routes = [
        (m, path)
        for m, path in routes
        if (path in described or path.startswith("/api")) and path not in PUBLIC
    ]
    assert len(routes) > 30
    for client in server.client_with(None), server.client_with("rc_unknown"):
        for method, path in routes:
            answer = client.request(method, re.sub(r"\{.*?\}", "x", path))
            assert (answer.status_code, set(answer.json())) == (401, {"error"}), (method, path)


def test_every_route_needs_the_scope_of_its_kind(server, guarded):
    lacking = {scope: server.client(*set(ALL_SCOPES) - {scope}) for scope in ALL_SCOPES}
    for endpoint in guarded:
        if name_of(endpoint) in UNSCOPED:
            continue
        if endpoint.needs_operator:
            assert send(server.client(), endpoint).status_code == 403, name_of(endpoint)
            continue
        about_events = re.match(
            r"/api/(v1/)?(events(?!/echo)|activity/events|filters|resources|timeline|catalog)", endpoint.path
        )
        reads = endpoint.method == "GET" or endpoint.path in (
            "/api/filters/check",
            "/api/subscriptions/preview",
            "/api/presets/fill",
        )
        expected = f"{'events' if about_events else 'settings'}:{'read' if reads else 'write'}"
        for scope in {*endpoint.scopes, expected}:
            assert send(lacking[scope], endpoint).status_code == 403, (name_of(endpoint), scope)


def test_another_stores_token_reaches_nothing(server, db, guarded, subscribe, emit, drain, receiver):
    owner, stranger = server.client(store="acme"), server.client(store="rival")
    receiver.respond = lambda request: 400
    subscription = subscribe(owner, name=MARK, retries=1)["id"]
    subscribe(owner, target={"url": f"{server.url}/api/events/echo"})
    owner.put(f"/api/secrets/{MARK}", json={"value": MARK})
    token = owner.post("/api/tokens", json={"name": MARK}).json()["id"]
    trigger, actions = {"type": "event", "topics": ["order.*"]}, [{"type": "tag", "add": [MARK]}]
    flow = owner.post("/api/flows", json={"name": MARK, "trigger": trigger, "actions": actions}).json()["id"]
    emit(f"order.{MARK}", MARK, store="acme", **{MARK: 1})
    drain(server.settings)
    (delivery,) = owner.get("/api/deliveries?status=dead").json()["deliveries"]
    ids = [subscription, flow, token, delivery["id"], delivery["eventId"], "acme", MARK]
    ids += [f"wh_{subscription}", f"del_{delivery['id']}"]

    def acme():
        tables = ("subscribers", "finished_deliveries", "pending_deliveries", "secrets", "inbox", "echoes")
        rows = [f"select t::text from rowcast.{table} t where store_id = 'acme'" for table in tables]
        rows += [
            "select t::text from rowcast.replays t",
            "select (id, revoked_at)::text from rowcast.tokens where store_id = 'acme'",
        ]
        return sorted(db.execute(" union all ".join(rows)).fetchall())

    before = acme()
    for endpoint in guarded:
        by_id = re.search(r"\{(id|\w+Id)", endpoint.path)
        for value in ids if by_id else [MARK]:
            answer = send(stranger, endpoint, value)
            if by_id:
                refusal = 403 if endpoint.needs_operator else 404
                assert answer.status_code == refusal, (name_of(endpoint), answer.text)
            elif (
                answer.is_stream_consumed
                and not endpoint.path_names
                and name_of(endpoint) != "GET /api/secrets"
            ):
                assert not any(secret in answer.text for secret in ids), name_of(endpoint)
        expected = 403 if endpoint.needs_operator else 404
        assert send(stranger, endpoint, storeId="acme").status_code == expected, name_of(endpoint)
    for name, id in ("subscriptionId", subscription), ("flowId", flow), ("eventId", delivery["eventId"]):
        assert stranger.get("/api/deliveries", params={name: id}).status_code == 404
        assert stranger.post("/api/deliveries/retry", json={name: id}).status_code == 404
    assert server.client().get("/api/secrets").json() == {"secrets": []}
    assert acme() == before

    operator = server.client(operator=True)
    assert operator.get(f"/api/subscriptions/{subscription}").status_code == 404
    assert operator.get(f"/api/subscriptions/{subscription}?storeId=acme").json()["name"] == MARK
    assert operator.patch(f"/api/subscriptions/{subscription}", json={"storeId": "acme"}).status_code == 200
