"""What the page says of deliveries that wait, fail or are given up."""

import re
import socketserver
import ssl
import threading

import pytest
import trustme
from msgspec.structs import replace
from playwright.sync_api import expect

from tests.support.waiting import wait_for


class RedisHandler(socketserver.StreamRequestHandler):
    """Just enough of Redis to take an entry, and to refuse one for the stream `taken`."""

    def handle(self):
        while line := self.rfile.readline():
            words = [self.rfile.read(int(self.rfile.readline()[1:]) + 2)[:-2] for _ in range(int(line[1:]))]
            answers = {b"HELLO": b"%1\r\n+proto\r\n:3\r\n", b"XADD": b"$3\r\n1-0\r\n"}
            refusal = b"-WRONGTYPE Operation against a key holding the wrong kind of value\r\n"
            self.wfile.write(refusal if b"taken" in words else answers.get(words[0], b"+OK\r\n"))


@pytest.fixture
def settings(settings):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), RedisHandler) as redis:
        redis.daemon_threads = True
        threading.Thread(target=redis.serve_forever, args=(0.02,), daemon=True).start()
        connections = {"main": f"redis://127.0.0.1:{redis.server_address[1]}"}
        yield replace(settings, connections=connections, retry_schedule=(3600,))
        redis.shutdown()


def hang_up(request):
    raise ConnectionAbortedError


def test_a_hold_is_shown_and_can_be_lifted_and_a_replay_is_counted(
    dashboard, api, db, subscribe, receiver, worker, wait_for_deliveries
):
    hook = subscribe(receiver.url)["id"]
    receiver.respond = lambda request: (429, {"retry-after": 3000}, b"")
    db.execute("select rowcast.emit('order.placed', resource_id => '1')")
    wait_for(lambda: api.get(f"/api/subscriptions/{hook}").json()["heldUntil"])
    receiver.respond = lambda request: 200
    db.execute("select rowcast.emit('order.paid', resource_id => '2')")

    dashboard.log_in()
    expect(dashboard.page.locator("tr", has_text="CRM")).to_contain_text("Held")
    dashboard.link("CRM").click()
    dashboard.expect_text("Deliveries are held. The endpoint asked to wait until")
    expect(dashboard.rows("order 2")).to_contain_text("Held until")
    dashboard.rows("order 2").click()
    dashboard.expect_text("at the earliest, as its webhook is held")
    assert len(receiver.requests) == 1

    dashboard.button("Lift the hold").click()
    dashboard.expect_text("The hold was lifted.")
    expect(dashboard.rows("order 2")).to_contain_text("Delivered")
    expect(dashboard.rows("order 1")).to_contain_text(re.compile("Retrying.*HTTP 429"))
    expect(dashboard.page.locator(".page-header .badge")).to_have_text("Active")

    dashboard.button("Replay").click()
    dashboard.confirm("Replay")
    dashboard.expect_text("The replay has queued 2 events.")
    wait_for_deliveries(3, "delivered")


def test_a_probe_can_be_brought_forward(dashboard, server, db, subscribe):
    hook = subscribe("https://crm.example.com/hook")["id"]
    db.execute(
        """update rowcast.subscriber_states
        set is_probing = true, held_reason = 'probing', resume_at = now() + interval '10 minutes'"""
    )
    for client, status in (server.client("settings:read"), 403), (server.client(store="acme"), 404):
        assert client.post(f"/api/subscriptions/{hook}/lift-hold").status_code == status
    dashboard.log_in(f"/webhooks/{hook}")
    dashboard.expect_text("gets one probe at a time. Next:")
    dashboard.button("Probe now").click()
    dashboard.expect_text("The next probe has been brought forward.", "gets one probe at a time.")
    expect(dashboard.button("Probe now")).to_have_count(0)


def test_each_failure_has_its_cause_and_dead_letters_can_be_dismissed(
    dashboard, server, api, db, subscribe, make_receiver, worker, wait_for_deliveries
):
    untrusted = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(untrusted)
    refusing = make_receiver(lambda request: (400, {}, b"No such <b>customer</b>")).url
    oauth2 = {"tokenUrl": refusing, "clientId": "shop", "clientSecret": "hunter2"}
    operator = server.client(operator=True)

    def stream(topic):
        return {"target": {"kind": "redis", "connection": "main", "topic": topic}}

    cases = {
        "Untrusted": ({"target": {"url": make_receiver(tls=untrusted).url}}, "certificate was not accepted"),
        "Dropping": ({"target": {"url": make_receiver(hang_up).url}}, "The connection was dropped"),
        "Keyless": ({"headers": {"X-Key": "{{secrets.CRM}}"}}, "the secret CRM, which is not set"),
        "Keeping": ({"keepResponses": True}, "HTTP 400"),
        "Forgetting": ({}, "HTTP 400"),
        "Shaped": ({"requests": [{"method": "PUT", "path": "/{{data.sku}}"}]}, "Request 1, path:"),
        "Tokenless": ({"target": {"url": refusing, "oauth2": oauth2}}, "token endpoint"),
        "Batching": ({"batch": {"maxEvents": 10, "maxWaitMs": 0}}, "HTTP 400"),
        "Refused": (stream("taken"), "WRONGTYPE"),
        "Stream": (stream("orders"), None),
    }
    ids = {}
    for name, (fields, _) in cases.items():
        body = {"name": name, "topics": ["order.*"], "target": {"url": refusing}, "retries": 1, **fields}
        ids[name] = operator.post("/api/subscriptions", json=body).raise_for_status().json()["id"]
    db.execute("select rowcast.emit('order.placed', resource_id => '1')")
    wait_for_deliveries(9, "failed")
    wait_for_deliveries(1, "delivered")

    dashboard.log_in("/webhooks")
    webhooks = dashboard.page.locator("tbody tr")
    expect(webhooks.filter(has_text="main · orders").locator(".badge.good")).to_have_text(
        ["Active", "Delivered"]
    )
    expect(webhooks.filter(has_text="main · taken")).to_contain_text("The broker refused it")
    dashboard.link("Stream").click()
    expect(dashboard.rows("order 1")).to_contain_text("Accepted by the broker")

    dashboard.visit("/dead-letters", "Dead letters")
    for name, (_, cause) in list(cases.items())[:-1]:
        expect(dashboard.rows(name)).to_contain_text(cause)
    for name, words in {
        "Untrusted": "Network error",
        "Keyless": "Not sent",
        "Keeping": "No such <b>customer</b>",
        "Forgetting": "The answer's body was not kept.",
        "Shaped": "Could not be made from this event",
        "Tokenless": "No OAuth token",
        "Batching": "A result is that of the whole request.",
    }.items():
        dashboard.rows(name).click()
        expect(dashboard.page.locator("details.row[open] .row-body")).to_contain_text(words)
        dashboard.rows(name).click()

    def expect_dead_letters(count):
        dashboard.visit("/dead-letters", "Dead letters")
        expect(dashboard.rows()).to_have_count(count)
        expect(dashboard.page.locator(".links .count")).to_have_text(str(count or ""))

    api.delete(f"/api/subscriptions/{ids['Dropping']}").raise_for_status()
    dashboard.page.reload()
    expect_dead_letters(9)
    dashboard.field("Show those of").select_option(label="Dropping (deleted)")
    expect(dashboard.rows()).to_have_count(1)
    expect(dashboard.button("Retry all")).to_have_count(0)
    dashboard.button("Dismiss all").click()
    dashboard.confirm("Dismiss all")
    dashboard.expect_text("Dismissed 1 dead letter.")
    expect_dead_letters(8)

    dashboard.rows("Keeping").click()
    dashboard.button("Dismiss").click()
    expect(dashboard.rows()).to_have_count(7)
    dashboard.visit(f"/webhooks/{ids['Keeping']}", "Keeping")
    expect(dashboard.rows("order 1")).to_contain_text("Dismissed")
    expect_dead_letters(7)


def test_the_echo_sink_names_headers_and_a_public_delivery_names_its_own_event(
    dashboard, server, api, db, orders, subscribe, receiver, worker, wait_for_deliveries
):
    db.execute("select rowcast.expose('sale.made', topic => 'order.created', fields => '{id, total}')")
    subscribe(f"{server.url}/api/events/echo", headers={"X-Api-Key": "hunter2"})
    theirs = subscribe(receiver.url, name="Theirs", topics=["sale.made"], public=True)
    db.execute("insert into orders (id) values (7)")
    wait_for_deliveries(2, "delivered")

    dashboard.log_in("/echo")
    dashboard.rows("order.created").click()
    dashboard.expect_text("x-api-key: [redacted]", "webhook-signature: v1,")
    assert "hunter2" not in db.execute("select e::text from rowcast.echoes e").fetchone()[0]

    dashboard.visit(f"/webhooks/{theirs['id']}", "Theirs")
    dashboard.rows("sale 7").click()
    dashboard.expect_text("Public event")
    expect(dashboard.page.locator(".row-body a[href*='/events/'], a[href*='/resources/']")).to_have_count(0)
