"""Searching the log, coming back to a list, and addresses that lead nowhere."""

import pytest
from playwright.sync_api import expect

from rowcast.adapters.postgres import log_reader
from tests.support.waiting import wait_for


@pytest.fixture
def wait_for_events(db, worker):
    return lambda count: wait_for(lambda: len(db.execute("select from rowcast.events").fetchall()) == count)


def test_search_takes_what_people_type(dashboard, orders, db, wait_for_events, monkeypatch):
    page, search = dashboard.page, dashboard.field("Search")
    with db.transaction():
        db.execute("""select rowcast.set_actor('user:7'), rowcast.set_context('{"reason": "tea sale"}')""")
        db.execute("""insert into orders (id, extra) values (1042, '{"email": "Ada@Example.com"}')""")
        db.execute("insert into orders (id, status) values (10420, 'on hold')")
    db.execute("insert into orders (id) select generate_series(1, 120)")
    wait_for_events(122)
    # The matches then lie further back than one request looks.
    monkeypatch.setattr(log_reader, "MOST_SCANNED", 50)
    monkeypatch.setattr(log_reader, "BATCH", 50)
    dashboard.log_in("/events")

    def expect_orders(*keys):
        expect(dashboard.rows().locator(".cell:nth-child(3)")).to_have_text([f"order {key}" for key in keys])

    dashboard.field("Filter").fill('"hold"')
    expect_orders(10420)
    dashboard.field("Filter").fill("")
    search.fill("#1042")
    expect_orders(1042)
    expect(dashboard.link("Timeline of order 1042")).to_be_visible()
    search.fill("nobody")
    expect(page.get_by_text("No event matches")).to_be_visible()
    search.fill("ada@example.com")
    expect_orders(1042)

    dashboard.rows().click()
    expect(page.locator("section.section:has(> h3:text-is('Context'))")).to_contain_text("tea sale")
    dashboard.link("Rest of the transaction").click()
    expect_orders(10420, 1042)
    dashboard.field("Transaction").fill("")
    expect(dashboard.rows()).to_have_count(50)
    dashboard.field("Actor").fill("user:7")
    expect_orders(10420, 1042)

    # Times are typed in the browser's zone, and kept in the address in UTC.
    page.context.new_cdp_session(page).send("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Tokyo"})
    db.execute("update rowcast.event_log set occurred_at = '2020-01-01 00:30Z' where resource_id = '1042'")
    dashboard.field("From").fill("2020-01-01T09:00")
    dashboard.field("Before").fill("2020-01-01T10:00")
    expect_orders(1042)
    assert "from=2020-01-01T00%3A00" in page.url
    page.reload()
    expect(dashboard.field("Before")).to_have_value("2020-01-01T10:00")
    expect_orders(1042)
    dashboard.refusals = {400}
    dashboard.field("Before").fill("2019-01-01T10:00")
    dashboard.expect_text("It must be later than From.")


def test_back_returns_to_the_same_place_in_a_list(dashboard, orders, db, wait_for_events):
    page = dashboard.page
    db.execute("insert into orders (id) select generate_series(101, 180)")
    wait_for_events(80)
    dashboard.log_in("/events")
    dashboard.field("Type").fill("order.*")
    page.wait_for_url("**type=order*")
    expect(page.locator("[aria-busy]")).to_have_count(0)
    dashboard.button("Load older").click()
    row = dashboard.rows("order 115")
    row.click()
    dashboard.link("Timeline").scroll_into_view_if_needed()
    height = row.bounding_box()["y"]
    dashboard.link("Timeline").click()
    dashboard.expect_title("order 115")
    db.execute("insert into orders (id) values (181)")
    wait_for_events(81)

    page.go_back()
    dashboard.expect_title("Events")
    expect(dashboard.rows()).to_have_count(80)
    expect(dashboard.link("Timeline")).to_be_in_viewport()
    assert row.bounding_box()["y"] == height
    dashboard.button("Go live 1 new").click()
    expect(dashboard.rows().first).to_contain_text("order 181")

    # A link to the list, unlike Back, starts at its top.
    dashboard.button("Load older").click()
    expect(dashboard.rows()).to_have_count(81)
    dashboard.link("Events").click()
    expect(dashboard.rows()).to_have_count(50)
    assert page.evaluate("scrollY") == 0


def test_a_search_and_a_page_recover_after_the_network_does(dashboard, orders, db, wait_for_events):
    page = dashboard.page
    db.execute("insert into orders (id) values (1), (2)")
    wait_for_events(2)
    dashboard.log_in("/events")
    page.context.set_offline(True)
    try:
        dashboard.field("Filter").fill("data.id == 2")
        expect(dashboard.rows()).to_have_count(0)
        dashboard.expect_text("can't be reached")
        page.context.set_offline(False)
        expect(dashboard.rows()).to_have_count(1)

        page.context.set_offline(True)
        dashboard.link("Dead letters").click()
        dashboard.expect_title("Something went wrong")
    finally:
        page.context.set_offline(False)
    dashboard.expect_title("Dead letters")
    dashboard.problems[:] = [each for each in dashboard.problems if "ERR_INTERNET_DISCONNECTED" not in each]


def test_leftover_addresses_neither_trap_nor_throw(dashboard, server):
    dashboard.refusals = {404}
    dashboard.log_in("/webhooks?store=theirs", server.token(store="acme"))
    dashboard.expect_text("There is no store 'theirs'.", "No webhooks yet")
    dashboard.link("Events").click()
    dashboard.expect_text("No events yet")
    assert "store=" not in dashboard.page.url

    for path, title in {
        "/flows/": "Flows",
        "/events/": "Events",
        "/events/stream": "Not found",
        "/webhooks/?store=": "Webhooks",
        "/flows/vocabulary": "Not found",
        "/events?from=yesterday": "Events",
        "/events/..": "Not found",
    }.items():
        dashboard.visit(path, title)
    expect(dashboard.page.locator(".store-name")).to_have_text("acme")
