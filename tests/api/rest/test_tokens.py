import json
import re

import pytest


def test_a_token_is_shown_once_and_kept_only_as_a_hash(server, api, db):
    created = api.post("/api/tokens", json={"name": "ci", "scopes": ["events:read"]})
    assert created.status_code == 201
    token = created.json()
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", token["createdAt"])
    assert server.client_with(token["token"]).get("/api/me").json() == {
        "actor": f"token:{token['id']}",
        "tokenId": token["id"],
        "name": "ci",
        "storeId": "default",
        "operator": False,
        "scopes": ["events:read"],
    }
    listed = api.get("/api/tokens")
    assert listed.json()["tokens"][-1]["lastUsedAt"]
    assert token["token"] not in listed.text
    assert token["token"][3:] not in str(db.execute("select t::text from rowcast.tokens t").fetchall())


def test_a_revoked_token_stops_working(server, api):
    token = api.post("/api/tokens").json()
    assert api.delete(f"/api/tokens/{token['id']}").status_code == 204
    refused = server.client_with(token["token"]).get("/api/me")
    assert (refused.status_code, refused.headers["www-authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize("wish", [{"scopes": ["events:read"]}, {"operator": True}])
def test_a_token_never_mints_more_than_it_has(server, wish):
    limited = server.client("settings:write")
    assert limited.post("/api/tokens", json=wish).status_code == 403
    assert limited.post("/api/tokens").json()["scopes"] == ["settings:write"]


def test_a_token_cannot_revoke_a_stronger_one(server, api):
    strong = api.get("/api/me").json()["tokenId"]
    operator = server.client(operator=True).get("/api/me").json()["tokenId"]
    assert server.client("settings:write").delete(f"/api/tokens/{strong}").status_code == 403
    assert api.delete(f"/api/tokens/{operator}").status_code == 404


def test_an_operator_names_the_store(server, api):
    operator = server.client(operator=True)
    assert operator.post("/api/tokens", json={"storeId": "acme"}).status_code == 404
    assert operator.post("/api/stores", json={"id": "acme"}).status_code == 201
    assert operator.post("/api/tokens", json={"storeId": "acme"}).json()["storeId"] == "acme"

    def stores_listed(client, **query):
        return {token["storeId"] for token in client.get("/api/tokens", params=query).json()["tokens"]}

    assert stores_listed(operator, storeId="acme") == {"acme", None}
    assert stores_listed(operator, allStores=True) == {"acme", "default", None}
    assert stores_listed(api) == {"default"}
    assert api.get("/api/tokens?allStores=true").status_code == 403


def test_stores_are_listed_created_and_edited(server, api):
    operator = server.client(operator=True)
    acme = {"id": "acme", "name": "acme", "source": "urn:rowcast:acme", "mode": "live"}
    assert operator.post("/api/stores", json={"id": "acme"}).json() == acme
    assert operator.post("/api/stores", json={"id": "acme"}).status_code == 409
    changes = {"name": "Acme", "source": "https://acme.example", "mode": "test"}
    assert operator.patch("/api/stores/acme", json=changes).json() == acme | changes
    assert operator.patch("/api/stores/acme", json={"source": None}).json()["source"] == acme["source"]
    assert [store["id"] for store in operator.get("/api/stores").json()["stores"]] == ["acme", "default"]
    assert [store["id"] for store in api.get("/api/stores").json()["stores"]] == ["default"]


def test_a_stores_default_source_is_a_uri_whatever_its_id(server, subscribe, emit, drain, receiver):
    sources = {"Café 50%#1": "Caf%C3%A9%2050%25%231", "eu/acme:1": "eu/acme:1", "🙂\n": "%F0%9F%99%82%0A"}
    for store, name in sources.items():
        client = server.client(store=store)
        assert client.get("/api/stores").json()["stores"][0]["source"] == f"urn:rowcast:{name}"
        subscribe(client)
        emit(store=store)
    drain()
    sent = {json.loads(request.body)["source"] for request in receiver.wait_for(3)}
    assert sent == {f"urn:rowcast:{name}" for name in sources.values()}
