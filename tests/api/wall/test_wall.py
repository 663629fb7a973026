"""Walks every route, tool and stream that the application has, with each kind of portal token.

Routes, tools and their fields are read from the application, so one that is added later is covered too.
"""

import json
import re
from dataclasses import dataclass

import pytest
from litestar.routes import HTTPRoute

from rowcast.api.mcp.catalog import TOOLS
from tests.api.wall.world import ACTOR, PRIVATE, SECRET, STORES, TRACE_ID, World

# Adding a line to either of these opens something to every customer.
OPEN_ROUTES = {
    "GET /api/me",
    "GET /api/catalog",
    "GET /api/events",
    "GET /api/events/stream",
    "GET /api/events/{id}",
    "GET /api/subscriptions",
    "POST /api/subscriptions",
    "GET /api/subscriptions/{id}",
    "PATCH /api/subscriptions/{id}",
    "DELETE /api/subscriptions/{id}",
    "POST /api/subscriptions/{id}/test",
    "POST /api/subscriptions/{id}/replay",
    "POST /api/subscriptions/{id}/rotate-secret",
    "GET /api/replays/{id}",
    "GET /api/deliveries",
    "POST /api/deliveries/retry",
    "GET /api/deliveries/{id}",
    "GET /api/deliveries/{id}/request",
    "POST /api/deliveries/{id}/retry",
}
OPEN_TOOLS = {
    "get_catalog",
    "list_events",
    "get_event",
    "list_subscriptions",
    "get_subscription",
    "create_subscription",
    "update_subscription",
    "rotate_secret",
    "delete_subscription",
    "test_subscription",
    "replay_subscription",
    "get_replay",
    "list_deliveries",
    "retry_delivery",
}


@dataclass
class Answer:
    # A tool's refusal has no status, so it is given the one that its words stand for.
    status: int
    text: str


@dataclass
class Entry:
    """A route or a tool. `operation` is None for a route that is served to anybody, such as a page."""

    name: str
    operation: object
    fields: list[str]
    takes_id: bool
    changes: bool

    @property
    def is_open(self):
        return self.name in OPEN_ROUTES | OPEN_TOOLS

    def call(self, client, id="x", *, reads_events=False, **fields):
        if self.name in TOOLS:
            return self._call_tool(client, ({"id": id} if self.takes_id else {}) | fields)
        method, path = self.name.split()
        place = "params" if method in ("GET", "HEAD", "DELETE") else "json"
        with client.stream(method, re.sub(r"\{.*?\}", id, path), **{place: fields}) as answer:
            text = ""
            for chunk in answer.iter_text():
                text += chunk
                is_stream = answer.headers["content-type"].startswith("text/event-stream")
                if is_stream and text.endswith("\n\n") and ("data:" in text or not reads_events):
                    break
            return Answer(answer.status_code, text + answer.headers.get("set-cookie", ""))

    def _call_tool(self, client, arguments):
        params = {"name": self.name, "arguments": arguments}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        answer = client.post("/mcp", json=message, headers={"Accept": "application/json, text/event-stream"})
        if answer.status_code != 200 or not answer.json()["result"].get("isError"):
            return Answer(answer.status_code, answer.text)
        statuses = {"portal token can't": 403, "read-only": 403, "There is no ": 404, "unexpected": 500}
        return Answer(
            next((code for words, code in statuses.items() if words in answer.text), 400), answer.text
        )


def routes_of(app):
    for route in app.routes:
        assert isinstance(route, HTTPRoute), "this test knows no other kind of route"
        for handler in route.route_handlers:
            endpoint = handler.opt.get("endpoint")
            operation = endpoint.function if endpoint and not endpoint.is_public else None
            fields = [*endpoint.input.__struct_encode_fields__, "storeId"] if operation else []
            for method in handler.http_methods - {"OPTIONS"}:
                path = route.path_format
                yield Entry(f"{method} {path}", operation, fields, "{" in path, method not in ("GET", "HEAD"))


def entries_of(app):
    """Deletions come last, so that the others still find their objects."""
    tools = [
        Entry(
            name,
            tool.operation,
            [*tool.input_schema["properties"].keys() - {"id"}],
            tool.ids_from is not None,
            tool.effect != "reads",
        )
        for name, tool in TOOLS.items()
    ]
    return sorted([*routes_of(app), *tools], key=lambda entry: "delete" in entry.name.lower())


def least_input(entry, url):
    if "replay" in entry.name and entry.changes:
        return {"since": "0"}
    if entry.name in ("POST /api/subscriptions", "create_subscription"):
        return {"name": "new", "topics": ["*"], "target": {"url": url}}
    return {"since": "0"} if "since" in entry.fields and not entry.changes else {}


def assert_hides(text, marks, what):
    assert [mark for mark in marks if mark in text] == [], (what, text)


@pytest.fixture
def world(server, db, drain, receiver, make_receiver):
    server.runtime.portal_requests.per_second = 1_000_000
    return World(server, db, drain, receiver, make_receiver())


def test_no_portal_token_sees_or_changes_what_is_not_its_own(server, world, db, receiver, drain):
    entries = entries_of(server.app)
    assert {entry.name for entry in entries} >= OPEN_ROUTES | OPEN_TOOLS
    expired, read_only = server.portal("acme"), server.portal("acme", readOnly=True)
    db.execute("update rowcast.tokens set expires_at = now() where id = %s", [expired.link.id])
    customer, rival = server.portal("acme"), server.portal("rival")

    anybody = server.client_with(None)

    before = world.all_but(None)
    for entry in entries:
        answer = entry.call(expired, world.public["acme"]["subscriptions"])
        assert answer.status == (
            401 if entry.operation or "mcp" in entry.name else entry.call(anybody).status
        ), entry.name
    walk(entries, read_only, "acme", world, receiver, may_write=False)
    check_nothing_can_be_guessed(routes_of(server.app), read_only, world)
    assert world.all_but(None) == before
    for client, store in (rival, "rival"), (customer, "acme"):
        before = world.all_but(store)
        walk(entries, client, store, world, receiver, may_write=True)
        assert world.all_but(store) == before
        headers = {"X-Requested-With": "rowcast"}
        login = client.post("/api/login", json={"token": client.link.token}, headers=headers)
        assert (login.status_code, dict(login.cookies)) == (403, {})

    drain(server.settings)
    check_what_was_sent(world, receiver)


def marks_for(store, world):
    """What must never be shown to a store's customer."""
    others = [other for other in STORES if other != store]
    ids = [*world.private, *(id for other in others for id in world.public[other].values())]
    # A replay's id is a small number, which any text may hold.
    return [PRIVATE, TRACE_ID, *others, *(id for id in ids if not id.isdigit())], ids


def walk(entries, client, store, world, receiver, *, may_write):
    marks, foreign_ids = marks_for(store, world)
    marks += [] if may_write else [SECRET]
    own_ids = world.public[store]
    # The team's objects are all in acme, and one of its tokens is enough to try them.
    if store != "acme" or not may_write:
        foreign_ids = [id for id in foreign_ids if id not in world.private]
    for entry in entries:
        fields = least_input(entry, f"{receiver.url}/{store}")
        if not entry.operation:
            assert_hides(entry.call(client).text, [mark for mark in marks if mark not in STORES], entry.name)
            continue
        if not entry.is_open or (entry.changes and not may_write):
            answer = entry.call(client, own_ids.get("subscriptions", "x"), **fields)
            assert answer.status == 403, (entry.name, answer.text)
            assert_hides(answer.text, marks, entry.name)
            continue
        if entry.takes_id:
            unknown = entry.call(client, "0" * 26, **fields)
            assert unknown.status == 404, (entry.name, unknown.text)
            for id in foreign_ids:
                assert entry.call(client, id, **fields) == unknown, (entry.name, id)
        # A change can also name what it acts on in its fields, as retrying many deliveries does.
        for field in (each for each in entry.fields if entry.changes and each.endswith("Id")):
            if field != "storeId":
                unknown = entry.call(client, **fields, **{field: "0" * 26})
                for id in foreign_ids:
                    assert entry.call(client, **fields, **{field: id}) == unknown, (entry.name, field, id)
        assert (
            entry.call(client, **fields, storeId=next(each for each in STORES if each != store)).status == 404
        )
        answers = [
            entry.call(client, id, reads_events=True, **fields)
            for id in (own_ids.values() if entry.takes_id else "x")
        ]
        for answer in answers:
            assert answer.status < 500, entry.name
            assert_hides(answer.text, marks, entry.name)
        # A route comes before its tool, and may have left it nothing to delete, or a replay under way.
        if entry.name not in ("delete_subscription", "replay_subscription"):
            assert any(answer.status < 300 for answer in answers), (entry.name, answers)


def check_nothing_can_be_guessed(routes, client, world):
    """In every field that selects, a right guess at something private is answered just as a wrong one."""
    marks, foreign_ids = marks_for("acme", world)
    words = [PRIVATE, f"{PRIVATE}.*", ACTOR]
    filters = [
        f"data.{PRIVATE}_cost != null",
        *(f'{path} contains "{PRIVATE}"' for path in ("actor", "context.reason", "resource", "data.number")),
    ]
    for entry in routes:
        if not entry.is_open or entry.changes or entry.takes_id:
            continue
        for field in set(entry.fields) - {"since", "before", "limit"}:
            guesses = [(each, PRIVATE, "innocuous") for each in (filters if field == "filter" else words)]
            if field.endswith("Id"):
                guesses += [
                    (f"{PRIVATE}-acme", PRIVATE, "innocuous"),
                    ("rival-1", "rival", "nobody"),
                    ("rival", "rival", "nobody"),
                ]
            if field.endswith("Id") and "deliveries" in entry.name:
                guesses += [(id, id, "0" * 26) for id in foreign_ids if not id.isdigit()]
            if field == "transactionId":
                guesses += [(world.transaction_id, world.transaction_id, "987654321")]
            for guess, right, wrong in guesses:
                first = entry.call(client, **{field: guess})
                second = entry.call(client, **{field: guess.replace(right, wrong)})
                assert Answer(first.status, first.text.replace(right, wrong)) == second, (
                    entry.name,
                    field,
                    guess,
                )
            for value in True, False:
                assert_hides(entry.call(client, **{field: value}).text, marks, (entry.name, field))


def check_what_was_sent(world, receiver):
    for request in receiver.requests:
        store = request.path.split("/")[2]
        text = request.path + json.dumps(request.headers) + request.body.decode()
        assert_hides(text, [*marks_for(store, world)[0], f'"{world.transaction_id}"', "token:"], request.path)
    sent = {
        request.path.removeprefix("/hook/acme")
        for request in receiver.requests
        if b"acme lines" in request.body
    }
    assert sent == {"", "/batched", "/coalesced", "/agent", "/shaped"}


def test_the_portals_own_server_has_nothing_else(server, make_server, settings):
    outside = make_server(settings, portal_only=True)
    names = {entry.name for entry in routes_of(outside.app)}
    pages = {name for name in names if re.search(r" /(portal(/|$)|healthz$|readyz$)", name)}
    assert (names - pages, "GET /portal" in pages) == (OPEN_ROUTES, True)

    operator, browser = outside.client(operator=True), outside.client_with(None)
    browser.headers["X-Requested-With"] = "rowcast"
    assert browser.post(f"{server.url}/api/login", json={"token": server.token()}).status_code == 204
    assert browser.get(f"{server.url}/api/me").status_code == 200
    for entry in routes_of(server.app):
        if entry.name not in pages:
            statuses = {entry.call(client).status for client in (operator, browser)}
            assert statuses <= ({401} if entry.is_open else {401, 404, 405}), entry.name
    # Only the server that has /schema points there.
    assert ["/schema" in browser.get(f"{each.url}/nothing").text for each in (server, outside)] == [
        True,
        False,
    ]
    assert outside.portal().get("/api/subscriptions").json() == {"subscriptions": []}


def test_a_stores_portal_has_twenty_streams(server, api):
    customer = server.portal()

    def open_stream(client):
        return client.send(client.build_request("GET", "/api/events/stream"), stream=True)

    streams = [open_stream(customer) for _ in range(20)]
    assert {stream.status_code for stream in streams} == {200}
    more = [open_stream(client) for client in (server.portal(), server.portal("other"), api)]
    assert [stream.status_code for stream in more] == [429, 200, 200]
    for stream in *streams, *more:
        stream.close()
