"""What a past release stored is all there after `rowcast migrate`, and its unfinished work goes on."""

import pytest
from msgspec.structs import replace

from rowcast.api import Harness, verify
from tests.release.installation import HIDDEN, NEW_SECRET, step_of
from tests.release.releases import RELEASES
from tests.release.upgraded_app import app

ROUTES = ["subscriptions", "v1/webhooks", "flows", "secrets", "stores", "tokens", "me", "events?limit=200"]
VIEWS = ["events", "deliveries", "tracked_tables", "notes", "tags"]
NOTHING, EVERY_STEP = [], [1, 2, 3, 4, 5, 6]
# The steps that each path must have accepted, once each, when all that is due has been done.
DUE = {
    **dict.fromkeys(["plain", "changes", "v1", "agent", "headers", "rotated", "limited"], EVERY_STEP),
    **dict.fromkeys(["catching_up", "replay_matched", "replay_requested"], EVERY_STEP),
    **dict.fromkeys(["paused", "disabled", "deleted", "after_wait", "unless_cancelled"], NOTHING),
    "expression": [3, 4, 5, 6],
    "object_filter": [2, 5, 6],
    "alias": [2, 4, 6],
    "bus": [1, 5, 6],
    "other_store": [5],
    "customers": [1, 6],
    "before_wait": [1, 3, 5],
    "retrying": [3, 4, 5, 6],
    "dead": [3, 4, 5, 6],
    # The other steps are writes to the first order, and wait behind its first, which was refused.
    "ordered": [3, 5],
}


@pytest.fixture
def database_url(make_database):
    return make_database()


@pytest.fixture
def settings(settings):
    return replace(settings, retry_schedule=(3600,) * 5)


@pytest.mark.timeout(300)
@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.version)
def test_everything_is_there_and_goes_on(release, install_release, cli, make_server, settings):
    shop = install_release(release)
    shop.fill()
    check_that_work_is_unfinished(shop)
    before = read_everything(shop)
    assert shop.server.stop() == 0

    cli("migrate")
    server = make_server(settings)
    shop.url = server.url
    assert only_what_was_in(before, read_everything(shop)) == before
    check_tokens(shop, server)

    shop.refusals = {}
    shop.write(6, order=1)
    shop.db.execute("update orders set seen = 1")
    shop.add_customer(6)
    shop.publish(7, key="second")
    shop.publish(6, key="third")
    harness = Harness(settings, app)
    harness.drain()
    assert arrivals(shop) == DUE

    check_that_waiting_work_ends(shop, harness)
    check_handlers(shop)
    check_requests(shop)


def arrivals(shop):
    return {name: sorted(shop.steps_at(name)) for name in DUE}


def check_that_work_is_unfinished(shop):
    assert max(map(step_of, shop.accepted)) == 2
    assert shop.column("select max((data ->> 'step')::int) from rowcast.events") == [3]
    assert shop.column("select distinct status from rowcast.deliveries") == ["delivered", "failed", "pending"]
    assert shop.column("select step from projected") == [0, 1, 2]


def read_everything(shop):
    found = {route: shop.call("GET", f"/api/{route}") for route in ROUTES}
    for token in found["tokens"]["tokens"]:
        del token["lastUsedAt"]
    deliveries = shop.call("GET", "/api/deliveries?limit=200")["deliveries"]
    found["attempts and actions"] = [shop.call("GET", f"/api/deliveries/{each['id']}") for each in deliveries]
    for view in VIEWS:
        found[view] = shop.db.execute(
            f"select jsonb_agg(v order by v::text) from rowcast.{view} v"
        ).fetchone()[0]
        assert found[view]
    return found


def only_what_was_in(old, new):
    """`new` without the fields that later releases have added."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: only_what_was_in(old[key], value) for key, value in new.items() if key in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(only_what_was_in, old, new))
    return new


def check_tokens(shop, server):
    reader = server.client_with(shop.reader["token"])
    assert reader.get("/api/events").status_code == 200
    assert reader.get("/api/subscriptions").status_code == 403
    assert server.client_with(shop.revoked["token"]).get("/api/events").status_code == 401


def check_that_waiting_work_ends(shop, harness):
    shop.change("paused", "PATCH", enabled=True, catchUp=True)
    shop.change("disabled", "PATCH", enabled=True)
    assert shop.call("POST", "/api/deliveries/retry", {"subscriptionId": shop.ids["dead"]}) == {"retried": 2}
    harness.skip_waits()
    harness.drain()
    assert arrivals(shop) == DUE | {
        **dict.fromkeys(["paused", "disabled", "dead", "retrying", "ordered"], EVERY_STEP),
        "after_wait": [1, 3, 5],
        "unless_cancelled": [3, 5],
    }
    assert [step for step in shop.steps_at("ordered") if step not in (3, 5)] == [1, 2, 4, 6]
    assert shop.column("select distinct status from rowcast.deliveries") == ["delivered"]
    for name in "retrying", "dead":
        attempts = [request for request in shop.receiver.requests if request.path.endswith(f"/{name}")]
        assert (len(attempts), len({request.headers["webhook-id"] for request in attempts})) == (8, 6)


def check_handlers(shop):
    # Step 5 wrote an order in each of two stores.
    steps = [1, 2, 3, 4, 5, 5, 6]
    assert shop.column("select step from calls") == steps
    assert shop.column("select step from projected") == [0, *steps]
    notes = [f"flow {step}" for step in (1, 3, 5)] + [f"function {step}" for step in steps]
    assert shop.column("select text from rowcast.notes") == notes


def check_requests(shop):
    for name, secret in [*shop.secrets.items(), ("rotated", NEW_SECRET)]:
        for request in shop.requests_to(name):
            verify(request.body, request.headers, secret)
    for name, header, value in [
        ("headers", "x-key", "key named-secret"),
        ("agent", "authorization", "Bearer agent-bearer"),
        ("before_wait", "authorization", "Bearer first-bearer"),
        ("after_wait", "authorization", "Bearer second-bearer"),
    ]:
        assert {request.headers[header] for request in shop.requests_to(name)} == {value}

    assert not [request for request in shop.receiver.requests if HIDDEN.encode() in request.body]
    assert not [event for event in shop.column("select e::text from rowcast.events e") if HIDDEN in event]
    (last,) = [request.json() for request in shop.requests_to("plain") if step_of(request) == 6]
    row = {"id": 1, "store": "acme", "step": 6, "pin": "[redacted]", "api_token": None, "seen": None}
    assert (last["data"]["object"], last["mode"]) == (row, "test")
