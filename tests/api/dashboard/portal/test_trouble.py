"""Links that allow little or nothing, refusals, and a server that is slow or away."""

import pytest
from playwright.sync_api import expect

from tests.api.dashboard.portal.conftest import add_endpoint

URL = "https://hooks.example.com/in"


def test_each_link_that_does_not_work_says_what_to_do(portal, server, db):
    portal.refusals = {401}
    page = portal.page
    page.goto(f"{server.url}/portal/")
    portal.expect_title("Open this from Acme")
    portal.visit("token=nonsense…", "This link has expired")
    portal.visit(f"token={server.token(store='acme')}", "Open this from Acme")

    client = portal.open()
    portal.visit("/event-types", "Event types")
    portal.expect_text("No event types yet")
    portal.visit("/deliveries", "Deliveries")
    portal.expect_text("No deliveries yet")
    server.client(store="acme").delete(f"/api/tokens/{client.link.id}").raise_for_status()
    portal.expect_title("This link has expired")
    portal.expect_text("open this page again from your Acme account")
    expect(page.get_by_role("navigation")).to_have_count(0)


@pytest.mark.usefixtures("shop")
def test_a_read_only_link_shows_no_secret_and_offers_no_change(portal, server, receiver):
    receiver.respond = lambda request: 500
    owner = server.portal(store="acme")
    endpoint = add_endpoint(owner, receiver.url, headers={"X-Key": "sesame-1234"})
    owner.post(f"/api/subscriptions/{endpoint['id']}/test", json={}).raise_for_status()
    portal.open(readOnly=True)
    portal.expect_text("This link is for viewing only.")
    expect(portal.link("Add endpoint")).to_have_count(0)
    portal.link("Warehouse").click()
    portal.expect_title("Warehouse")
    portal.rows().click()
    portal.expect_text("HTTP 500", "webhook-id", "A view-only link doesn't show it.")
    assert set(portal.page.locator("main .button").all_inner_texts()) <= {"Go live", "Load older"}
    assert "sesame" not in portal.page.content()
    portal.visit(f"/endpoints/{endpoint['id']}/edit", "View only")


@pytest.mark.usefixtures("shop")
def test_the_apis_refusals_come_in_the_customers_words(portal):
    portal.refusals = {400, 404, 409, 412}
    page, client = portal.page, portal.open()

    def submit(expected, button="Add endpoint"):
        portal.button(button).click()
        expect(page.get_by_role("alert").filter(has_text=expected)).to_be_visible()

    portal.visit("/endpoints/new", "Add an endpoint")
    page.get_by_label("All events").check()
    for url, advice in {
        "": "Enter the URL",
        "example.com": "Enter a full URL",
        "http://example.com": "must start with https://",
        "https://192.0.2.1": "not an IP address",
        "https://billing.internal": "reached from the internet",
        "https://me:secret@example.com": "Take the user name and password out",
    }.items():
        portal.field("URL").fill(url)
        submit(advice)
    portal.field("URL").fill(URL)
    page.get_by_text("Custom headers").click()
    portal.button("Add header").click()
    for name, value, advice in [
        ("Host", "x", "set by Acme"),
        ("a b", "x", "only letters"),
        ("A", "{{secrets.KEY}}", "without {{"),
    ]:
        portal.field("Header name").fill(name)
        portal.field("Header value").fill(value)
        submit(advice)
    portal.button("Remove header").click()
    *_, last = (add_endpoint(client, URL, topics=["*.placed"]) for _ in range(20))
    submit("Delete one to add another.")

    route = f"/api/subscriptions/{last['id']}"
    portal.visit(f"/endpoints/{last['id']}/edit", "Edit endpoint")
    client.patch(route, json={"topics": ["order.placed"]}).raise_for_status()
    page.get_by_label("order.changed").check()
    submit("somebody else has just changed this endpoint", "Save changes")
    portal.button("Save changes").click()
    portal.expect_title("Warehouse")
    assert client.get(route).json()["topics"] == ["order.changed", "*.placed"]
    for path in ("/endpoints/gone", "/deliveries/gone", "/endpoints/..", "/nowhere"):
        portal.visit("/verifying", "Verifying requests")
        portal.visit(path, "Not found")


def test_a_slow_or_failing_server_is_shown_without_its_message(portal):
    portal.refusals = {400, 403, 409, 410, 418, 429, 500, 502, 503}
    page, held = portal.page, []
    portal.open()
    page.route("**/api/catalog", lambda route: held.append(route))
    portal.link("Event types").click()
    expect(page.get_by_role("status")).to_have_text("Loading…")
    held.pop().fulfill(status=502, body="<h1>Bad gateway</h1>")
    portal.expect_title("This page didn't load")
    portal.expect_text("Something went wrong on our side.")

    for status in sorted(portal.refusals):
        refusal = {"error": "The store's table has no such flow.", "field": "storeId"}
        page.route("**/api/catalog", lambda route, _, s=status, r=refusal: route.fulfill(status=s, json=r))
        with page.expect_response("**/api/catalog"):
            portal.button("Try again").click()
        portal.expect_title("This page didn't load")
    page.unroute("**/api/catalog")
    portal.button("Try again").click()
    portal.expect_title("Event types")
