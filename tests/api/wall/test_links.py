"""Portal links and tokens: who may make them, and when they stop working."""

from datetime import UTC, datetime

import httpx
import pytest
from msgspec.structs import replace

from rowcast.api import Client

LINKS = "/api/portal-links"


def seconds_left(link):
    return (datetime.fromisoformat(link["expiresAt"]) - datetime.now(UTC)).total_seconds()


def test_a_link_acts_for_its_actor_until_it_expires_or_is_revoked(server, db, subscribe, drain):
    team = server.client("settings:write", "events:read", store="acme")
    answer = team.post(LINKS, json={"actor": "user:42"})
    link = answer.json()
    assert (answer.status_code, set(link)) == (201, {"id", "url", "token", "expiresAt"})
    assert link["url"] == f"{server.url}/portal#token={link['token']}"
    assert seconds_left(link) == pytest.approx(3600, abs=300)
    customer = server.client_with(link["token"])
    assert customer.get("/api/me").json() == {
        "actor": "user:42",
        "tokenId": link["id"],
        "name": "portal link",
        "storeId": "acme",
        "operator": False,
        "scopes": ["portal"],
        "readOnly": False,
        "expiresAt": link["expiresAt"],
    }
    subscribe(customer)
    drain()
    edits = "select actor, store_id from rowcast.events where type = 'subscription.created'"
    assert db.execute(edits).fetchall() == [("user:42", "acme")]
    assert (
        link["token"][-64:]
        not in db.execute("select string_agg(t::text, '') from rowcast.tokens t").fetchone()[0]
    )

    assert server.client(store="rival").delete(f"/api/tokens/{link['id']}").status_code == 404
    assert team.delete(f"/api/tokens/{link['id']}").status_code == 204
    assert customer.get("/api/me").status_code == 401

    old = server.portal("acme", expiresIn=604_800)
    reader = server.client("settings:read", store="acme")

    def listed():
        return {token["id"]: token["expiresAt"] for token in reader.get("/api/tokens").json()["tokens"]}

    assert listed()[old.link.id] == old.link.expires_at
    db.execute(
        "update rowcast.tokens set expires_at = now() - interval '2 days' where id = %s", [old.link.id]
    )
    assert old.get("/api/me").status_code == 401
    assert old.link.id not in listed()
    server.portal("acme")
    assert db.execute("select from rowcast.tokens where id = %s", [old.link.id]).fetchall() == []


def test_who_may_make_links_and_portal_tokens(server, api):
    for field, value in ("expiresIn", 0), ("expiresIn", 604_801), ("actor", ""), ("readOnly", "yes"):
        answer = api.post(LINKS, json={field: value})
        assert (answer.status_code, answer.json()["field"]) == (400, field)
    for scope in "settings:write", "events:read":
        lacking = server.client(scope)
        assert lacking.post(LINKS).status_code == 403
        assert lacking.post("/api/tokens", json={"scopes": ["portal"]}).status_code == 403
    assert api.post(LINKS, json={"storeId": "new"}).status_code == 404

    operator = server.client(operator=True)
    with Client(server.url, server.token(operator=True), store="default") as client:
        link = client.portal_link("new", read_only=True)
    me = server.client_with(link.token).get("/api/me").json()
    assert (me["storeId"], me["operator"], me["readOnly"], me["actor"]) == (
        "new",
        False,
        True,
        f"token:{link.id}",
    )
    assert operator.get("/api/stores/new").status_code == 200

    # Rows whose store is unknown go here, whoever they belong to. The team itself may read them.
    assert operator.post("/api/stores", json={"id": "unassigned"}).status_code == 201
    assert operator.post("/api/tokens", json={"storeId": "unassigned"}).status_code == 201
    for path, body in (LINKS, {}), ("/api/tokens", {"scopes": ["portal"]}):
        answer = operator.post(path, json={"storeId": "unassigned", **body})
        assert (answer.status_code, answer.json().get("field")) == (400, "storeId")

    assert "portal" not in api.post("/api/tokens").json()["scopes"]
    for body in {"scopes": ["portal", "events:read"]}, {"scopes": ["portal"], "operator": True}:
        answer = operator.post("/api/tokens", json=body)
        assert (answer.status_code, answer.json()["field"]) == (400, "scopes")
    me = server.client("portal").get("/api/me").json()
    assert (me["scopes"], me["readOnly"], me["expiresAt"]) == (["portal"], False, None)


def test_a_portal_token_is_held_to_its_rate(server, api):
    busy, other = server.portal(), server.portal()
    limits = server.runtime.portal_requests
    assert limits.per_second == 50
    limits.per_second = 1
    refusal = next(answer for _ in range(50) if (answer := busy.get("/api/me")).status_code != 200)
    assert (refusal.status_code, "retry-after" in refusal.headers) == (429, True)
    assert other.get("/api/me").status_code == 200
    assert [api.get("/api/me").status_code for _ in range(3)] == [200] * 3


def test_the_commands_make_a_link_that_the_portals_own_server_takes(cli, make_cli, settings):
    assert cli("portal-link").stdout.startswith("http://127.0.0.1:8400/portal#token=rc_")
    elsewhere = make_cli(replace(settings, portal_url="https://webhooks.example.com"))
    printed = elsewhere("portal-link", "--store", "acme", "--actor", "user:7", "--read-only").stdout
    address, _, token = printed.strip().partition("#token=")
    assert address == "https://webhooks.example.com/portal"

    url = cli.start("serve", "--portal-only", "--port", "0").wait_for_output(r"Serving on (http://[\d.:]+)")[
        1
    ]
    with httpx.Client(
        base_url=url, headers={"Authorization": f"Bearer {token}"}, trust_env=False, verify=False
    ) as customer:
        me = customer.get("/api/me").json()
        assert (me["storeId"], me["actor"], me["readOnly"]) == ("acme", "user:7", True)
        assert customer.get("/schema").status_code == 404
        cli("token", "revoke", token)
        assert customer.get("/api/me").status_code == 401
