"""What a customer does in the portal."""

import json
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from rowcast.api import verify
from tests.api.dashboard.portal.conftest import add_endpoint
from tests.support.programs import require_program

pytestmark = pytest.mark.usefixtures("shop")


def test_an_endpoint_is_added_tested_changed_and_deleted_by_keyboard_alone(portal, receiver):
    page, keyboard = portal.page, portal.page.keyboard
    client = portal.open()
    assert "token" not in page.url
    portal.press("Add your first endpoint")
    portal.expect_title("Add an endpoint")
    portal.tab_to("URL")
    keyboard.type(receiver.url)
    keyboard.press("Enter")
    portal.expect_text("Choose at least one event.")
    portal.press("order.placed", "Space")
    portal.press("Custom headers")
    portal.press("Add header")
    keyboard.type("X-Key")
    keyboard.press("Tab")
    keyboard.type("sesame-1234\n")
    portal.expect_title("127.0.0.1")

    portal.press("Send test")
    expect(portal.field("Event type")).to_have_value("order.placed")
    keyboard.press(
        "ArrowUp" if portal.field("Event type").evaluate("(s) => s.selectedIndex") else "ArrowDown"
    )
    portal.press("Send")
    portal.expect_text("The test was delivered.")
    expect(page.locator(".deliveries summary")).to_contain_text("order.changed Test")
    portal.press("Reveal")
    secret = page.get_by_text("whsec_").inner_text()
    (request,) = receiver.requests
    assert verify(request.body, request.headers, secret)["type"] == "order.changed"
    assert request.headers["x-key"] == "sesame-1234"

    portal.press("Rotate")
    portal.press("Rotate secret")
    portal.expect_text("This endpoint has a new secret.")
    portal.press("Reveal")
    assert page.get_by_text("whsec_").inner_text() != secret

    portal.press("Edit")
    portal.expect_title("Edit endpoint")
    portal.tab_to("Name")
    keyboard.type("<i>Mine</i>")
    portal.press("All order events", "Space")
    portal.press("Save changes")
    portal.expect_title("<i>Mine</i>")
    portal.press("Pause")
    portal.expect_text("Nothing is sent while this endpoint is paused.")
    (saved,) = client.get("/api/subscriptions").json()["subscriptions"]
    assert (saved["topics"], saved["enabled"], saved["headers"]) == (
        ["order.*"],
        False,
        {"X-Key": "sesame-1234"},
    )

    page.reload()
    portal.expect_title("<i>Mine</i>")
    portal.press("Resume")
    portal.press("Resume")
    portal.expect_text("Active")
    portal.press("Delete")
    portal.press("Delete endpoint")
    portal.expect_text("No endpoints yet")
    assert portal.foreign_requests() == []


@pytest.mark.usefixtures("worker")
def test_on_a_phone_failures_are_explained_retried_and_replayed(portal, receiver, db, wait_for_deliveries):
    page = portal.page
    page.set_viewport_size({"width": 340, "height": 700})
    receiver.respond = lambda request: (404, {}, b"<h1>No such page</h1>")
    client = portal.open()
    endpoint = add_endpoint(client, receiver.url + "/long" * 20, headers={"X-Key": "sesame-1234"})
    db.execute("insert into orders (id, total) values (1, 12345678901234567890.10), (2, 5), (3, 5)")
    wait_for_deliveries(3, "failed")

    portal.visit(f"/endpoints/{endpoint['id']}", "Warehouse")
    portal.expect_text("Failing")
    expect(page.locator(".deliveries summary", has_not_text="Test")).to_have_count(3)
    # At some width the header only just fits, and must not wrap when its switch reads "Go live".
    switch = page.locator(".live-switch")
    size = switch.bounding_box()["width"]
    portal.rows("Failed").last.click()
    expect(switch).to_have_text("Go live")
    assert switch.bounding_box()["width"] == size
    portal.expect_text("HTTP 404", "Check the URL's path", "<h1>No such page</h1>", "12345678901234567890.10")
    head, body = page.locator(".section:has(> h3:text-is('Request')) pre").all_inner_texts()
    sent = next(each for each in receiver.requests if f"webhook-id: {each.headers['webhook-id']}" in head)
    assert json.loads(body) == json.loads(sent.body)
    assert "X-Key" in head
    assert not re.search("sesame|private", page.content())
    assert portal.fits()

    receiver.respond = lambda request: 200
    portal.button("Retry now").click()
    wait_for_deliveries(1, "delivered")
    portal.expect_text("HTTP 200")
    portal.visit("/deliveries?status=failed", "Deliveries")
    portal.button("Retry all").click()
    portal.confirm("Retry all")
    portal.expect_text("2 deliveries are being tried again.")
    wait_for_deliveries(3, "delivered")

    portal.visit(f"/endpoints/{endpoint['id']}", "Warehouse")
    portal.button("Replay").click()
    portal.field("Since").fill("2999-01-01T00:00")
    portal.confirm("Replay")
    portal.expect_text("Give a date and time in the past.")
    portal.field("Since").fill("2001-01-01T00:00")
    page.get_by_label("Only events that haven't arrived").uncheck()
    portal.confirm("Replay")
    portal.expect_text("The replay found 3 events to send.")
    wait_for_deliveries(6, "delivered")

    receiver.respond = lambda request: 410
    db.execute("insert into orders (id) values (4)")
    portal.expect_text("We stopped sending, because this endpoint answered 410 Gone.")
    expect(portal.button("Resume")).to_be_visible()
    for path, title in {
        "/": "Endpoints",
        "/verifying": "Verifying requests",
        "/endpoints/new": "Add an endpoint",
    }.items():
        portal.visit(path, title)
        assert portal.fits()


# Each reads [body, headers, secret] cases as JSON, and prints what `verify` says of them.
RUNNERS = {
    "Node": (
        ["node", "--input-type=module", "-e"],
        "console.log(JSON.parse(process.argv[1]).map(([b, h, s]) => verify(Buffer.from(b), h, s)))",
    ),
    "Python": (
        [sys.executable, "-c"],
        "import json, sys; cases = json.loads(sys.argv[1])\n"
        "print(json.dumps([verify(body.encode(), *rest) for body, *rest in cases]))",
    ),
}


def test_an_example_from_the_catalog_passes_the_code_that_the_portal_gives(portal, receiver):
    client = portal.open()
    route = f"/api/subscriptions/{add_endpoint(client, receiver.url)['id']}"
    secret = client.get(route).json()["target"]["standardSecret"]
    client.post(f"{route}/rotate-secret", json={}).raise_for_status()
    portal.visit("/event-types", "Event types")
    portal.rows("An order <b>changed</b>").click()
    expect(portal.page.locator(".field-list dt")).to_have_text(["id", "status"])
    portal.button("Send test").click()
    portal.confirm("Send")
    portal.link("See the request").click()
    portal.expect_title("Delivery of order.changed")
    portal.expect_text('"test": true')

    (request,) = receiver.requests
    body, headers = request.body.decode(), request.headers
    cases = [
        (body, headers, secret),
        (body + " ", headers, secret),
        (body, {}, secret),
        (body, headers, "whsec_AAAA"),
    ]
    portal.visit("/verifying", "Verifying requests")
    for language, ((program, *options), ending) in RUNNERS.items():
        portal.link(language).click()
        expect(portal.link(language)).to_have_attribute("aria-current", "true")
        code = f"{portal.page.locator('pre').inner_text()}\n{ending}"
        printed = subprocess.check_output([require_program(program), *options, code, json.dumps(cases)])
        assert json.loads(printed) == [True, False, False, False]
