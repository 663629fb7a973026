"""A public subscription is a stranger's: what it may not have, and what must leave it alone."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from msgspec.structs import replace

PATH = "/api/subscriptions"
SUBSCRIBE = "select id from rowcast.subscribe(%s, '{order.*}', %s, public => %s)"


def refusal(answer):
    return answer.status_code, answer.json().get("field")


def test_it_can_have_nothing_that_reaches_inside(make_server, settings, subscribe, receiver, make_receiver):
    inside = make_receiver()
    server = make_server(replace(settings, portal_allow_targets=(f"127.0.0.1:{receiver.server_port}",)))
    operator, customer = server.client(operator=True), server.portal()
    made = subscribe(customer)
    assert (made["public"], made["fromPortal"], made["keepResponses"]) == (True, True, True)
    oauth2 = {"tokenUrl": inside.url, "clientId": "id", "clientSecret": "secret"}
    forbidden = [
        ("target.url", {"target": {"url": inside.url}}),
        ("target.url", {"target": {"url": f"{server.url}/api/events/echo"}}),
        ("target.oauth2.tokenUrl", {"target": {"url": receiver.url, "oauth2": oauth2}}),
        ("headers.X-Key", {"headers": {"X-Key": "key {{ secrets.KEY }}"}}),
        ("requests[0].path", {"requests": [{"path": "/{{secrets.KEY}}"}]}),
        ("format", {"format": "changes"}),
        ("busTopic", {"busTopic": "billing"}),
        ("maxConcurrency", {"maxConcurrency": 33}),
        ("deleteOldKeys", {"deleteOldKeys": True, "ordered": True, "requests": [{"method": "DELETE"}]}),
    ]
    new = {"name": "crm", "topics": ["*"], "target": {"url": receiver.url}}
    for field, fields in forbidden:
        subscribe(operator, **fields)
        for client in operator, customer:
            assert refusal(client.post(PATH, json=new | fields | {"public": True})) == (400, field)
            assert refusal(client.patch(f"{PATH}/{made['id']}", json=fields)) == (400, field)
    broker = new | {"public": True, "target": {"kind": "redis", "connection": "main", "topic": "orders"}}
    assert refusal(operator.post(PATH, json=broker)) == (400, "target.kind")
    assert customer.post(PATH, json=broker).status_code == 403
    assert customer.post(PATH, json=new | {"allStores": True}).status_code == 403
    assert refusal(customer.post(PATH, json=new | {"public": False})) == (403, "public")
    assert refusal(operator.patch(f"{PATH}/{made['id']}", json={"public": False})) == (400, "public")
    assert customer.patch(f"{PATH}/{made['id']}", json=made | {"keepResponses": None}).json() == made


def test_sending_applies_its_own_policy_on_its_own_connections(
    server, api, make_server, settings, subscribe, receiver, make_receiver, drain, db
):
    def ping(client, subscription):
        return client.post(f"{PATH}/{subscription['id']}/test").json()["delivery"]

    connections = []
    receiver.verify_request = lambda socket, address: connections.append(address) or True
    own, public = subscribe(), subscribe(public=True)
    assert [ping(api, each)["error"] for each in (own, own, public, public)] == [None] * 4
    assert len(connections) == 2

    # The exception is withdrawn after the subscriptions were saved.
    inside = make_receiver()
    oauth2 = {"tokenUrl": inside.url, "clientId": "id", "clientSecret": "secret"}
    with_token = subscribe(public=True, target={"url": receiver.url, "oauth2": oauth2}, retries=1)
    direct = subscribe(public=True, target={"url": inside.url}, retries=1)
    strict = replace(settings, portal_allow_targets=(f"127.0.0.1:{receiver.server_port}",))
    customer = make_server(strict).portal()
    assert ping(customer, direct)["error"] == "invalid_url"
    assert ping(customer, with_token)["status"] == "failed"
    assert customer.post("/api/deliveries/retry").json() == {"retried": 2}
    ((from_sql,),) = db.execute(SUBSCRIBE, ["from sql", inside.url, True])
    drain(strict)
    assert len(customer.get("/api/deliveries?status=failed").json()["deliveries"]) == 2
    assert "ROWCAST_PORTAL_ALLOW_TARGETS" in customer.get(f"{PATH}/{from_sql}").json()["disabledReason"]
    assert (len(inside.requests), len(receiver.requests)) == (0, 4)


def test_a_store_has_twenty_and_one_replay_at_a_time(make_server, settings, subscribe, receiver, db, drain):
    server = make_server(replace(settings, max_subscriptions=1))
    team, customer = server.client(), server.portal()
    first, second, *_ = [subscribe(customer)["id"] for _ in range(20)]
    new = {"name": "one more", "topics": ["*"], "target": {"url": receiver.url}, "public": True}
    assert [client.post(PATH, json=new).status_code for client in (customer, team)] == [409, 409]
    with pytest.raises(psycopg.errors.ConfigurationLimitExceeded, match="20 public subscriptions"):
        db.execute(SUBSCRIBE, ["one more", receiver.url, True])
    own = subscribe(team)["id"]
    db.execute(SUBSCRIBE, ["the team's second", receiver.url, False])
    neighbour = server.portal("neighbour")

    def replay(client, id):
        return client.post(f"{PATH}/{id}/replay", json={"since": 0}).status_code

    assert (replay(team, own), replay(customer, first)) == (202, 202)
    assert replay(server.portal(), second) == 409
    assert (replay(neighbour, subscribe(neighbour)["id"]), replay(team, own)) == (202, 202)
    customer.delete(f"{PATH}/{first}")
    drain()
    assert replay(customer, second) == 202


def test_a_stores_portal_has_32_test_events_in_flight(server, subscribe, receiver):
    server.runtime.portal_requests.per_second = 1000
    customer, may_answer = server.portal(), threading.Event()
    receiver.respond = lambda request: may_answer.wait(60) and 200
    path = f"{PATH}/{subscribe(customer, timeoutMs=60_000)['id']}/test"
    with ThreadPoolExecutor(32) as threads:
        waiting = [threads.submit(customer.post, path) for _ in range(32)]
        receiver.wait_for(32)
        one_more = server.portal().post(path)
        may_answer.set()
    assert (one_more.status_code, {each.result().status_code for each in waiting}) == (429, {200})
    assert customer.post(path).status_code == 200


def test_the_teams_tools_never_select_one_made_through_the_portal(
    server, api, subscribe, receiver, db, cli, tmp_path
):
    customer = server.portal()
    # The customer takes the name and the URL that the team is about to use.
    theirs = subscribe(customer, name="crm", topics=["invoice.*"])
    renamed = subscribe(name="partner", public=True)
    renamed = customer.patch(f"{PATH}/{renamed['id']}", json={"name": "crm"}).json()

    assert api.get("/api/webhooks").json() == {"webhooks": []}
    assert api.get("/api/v1/webhooks").json() == {"data": []}
    assert api.put("/api/webhooks", json={"url": receiver.url, "events": ["*"]}).status_code == 200
    ((own,),) = db.execute(SUBSCRIBE, ["crm", receiver.url, True])
    assert db.execute(SUBSCRIBE, ["crm", receiver.url, True]).fetchall() == [(own,)]
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="fixed at creation"):
        db.execute(SUBSCRIBE, ["crm", receiver.url, False])

    file = tmp_path / "rowcast.toml"
    entry = f'[[subscriptions]]\nname = "crm"\ntopics = ["order.paid"]\ntarget.url = "{receiver.url}"\n'
    file.write_text(entry)
    assert "fixed at creation" in cli("apply", file, status=1).stderr
    file.write_text(entry + "public = true\n")
    cli("apply", file, "--prune")
    *untouched, applied = api.get(PATH).json()["subscriptions"]
    assert untouched == [theirs, renamed]
    assert (applied["id"], applied["topics"], applied["keepResponses"]) == (own, ["order.paid"], True)
