from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.adapters.targets.flow.making import flow_of

URL = "https://crm.example.com/hook"
FILTER = {"data.status": "paid", "data.n": 1}
HEADERS = {"X-Longer-Name": "1", "X-A": "2"}
NEW = {
    "/api/subscriptions": {
        "name": "n",
        "topics": ["a.b"],
        "filter": FILTER,
        "headers": HEADERS,
        "target": {"kind": "agent", "url": URL, "bearer": "b"},
    },
    "/api/v1/webhooks": {"name": "n", "url": URL, "events": ["record.*"], "headers": HEADERS},
    "/api/flows": flow_of(
        {"type": "webhook", "url": URL, "bearer": "b"},
        trigger={"type": "event", "topics": ["a.b"], "filter": FILTER},
    ),
}


def create(api, route):
    """The new object's path and ETag."""
    answer = api.post(route, json=NEW[route]).raise_for_status()
    return f"{route}/{answer.json()['id']}", answer.headers["etag"]


@pytest.mark.parametrize("route", NEW)
def test_a_stale_etag_changes_nothing(server, api, route):
    path, first = create(api, route)
    read = api.get(path)
    assert read.headers["etag"] == server.client("settings:read").get(path).headers["etag"] == first
    for unchanged in {}, read.json():
        assert api.patch(path, json=unchanged, headers={"If-Match": first}).headers["etag"] == first

    second = api.patch(path, json={"name": "mine"}, headers={"If-Match": first}).headers["etag"]
    assert first != second == api.get(path).headers["etag"]
    for stale in first, "", "nonsense", create(api, route)[1]:
        refusal = api.patch(path, json={"name": "theirs"}, headers={"If-Match": stale})
        assert refusal.status_code == 412
        assert "Read it again" in refusal.json()["error"]
    assert api.delete(path, headers={"If-Match": first}).status_code == 412
    assert api.get(path).json()["name"] == "mine"

    for current in "*", f"W/{second}", f"{first}, {second}", second.strip('"'):
        assert api.patch(path, json={}, headers={"If-Match": current}).status_code == 200
    assert server.client(store="acme").patch(path, json={}, headers={"If-Match": first}).status_code == 404
    assert api.delete(path, headers={"If-Match": second}).status_code == 204
    assert api.patch(path, json={}, headers={"If-Match": second}).status_code == 404


def test_every_kind_of_edit_changes_the_etag(api, db):
    for route, hidden_change in [
        ("/api/flows", {"actions": [{"type": "webhook", "url": URL, "bearer": "other"}]}),
        ("/api/subscriptions", {"target": {"bearer": "other"}}),
    ]:
        path, etag = create(api, route)
        etags = [etag]
        for change in hidden_change, {"enabled": False}, {"enabled": True}:
            etags.append(api.patch(path, json=change).headers["etag"])
        assert api.post(f"{path}/rotate-secret", headers={"If-Match": etag}).status_code == 412
        etags.append(api.post(f"{path}/rotate-secret", headers={"If-Match": etags[-1]}).headers["etag"])
        assert len(set(etags)) == 5

    for is_edit in True, False:
        before = api.get(path).headers["etag"]
        db.execute("select rowcast.subscribe('n', '{c.d}', %s)", [URL])
        assert (api.get(path).headers["etag"] != before) == is_edit


def test_deliveries_and_being_disabled_are_not_edits(api, subscribe, emit, drain, make_receiver):
    gone = make_receiver(lambda request: 410)
    path = f"/api/subscriptions/{subscribe(target={'url': gone.url})['id']}"
    etag = api.get(path).headers["etag"]
    emit()
    drain()
    after = api.get(path)
    assert (after.json()["lastStatus"], after.json()["enabled"], after.headers["etag"]) == (410, False, etag)


@pytest.mark.parametrize("route", ["/api/subscriptions", "/api/flows"])
def test_only_one_of_several_concurrent_edits_succeeds(api, route):
    path, etag = create(api, route)
    with ThreadPoolExecutor(8) as pool:
        answers = list(
            pool.map(lambda n: api.patch(path, json={"name": f"n{n}"}, headers={"If-Match": etag}), range(8))
        )
    statuses = [answer.status_code for answer in answers]
    assert sorted(statuses) == [200] + [412] * 7
    assert api.get(path).json()["name"] == f"n{statuses.index(200)}"


def test_the_openapi_document_has_the_headers(api):
    paths = api.get("/schema").json()["paths"]
    for route in NEW:
        one = paths[route + "/{id}"]
        assert "ETag" in one["get"]["responses"]["200"]["headers"]
        assert "412" in one["patch"]["responses"]
        assert [each["name"] for each in one["patch"]["parameters"]] == ["id", "If-Match"]
    for path, methods in paths.items():
        if "201" in methods.get("post", {}).get("responses", {}):
            assert "Idempotency-Key" in [each["name"] for each in methods["post"]["parameters"]], path
