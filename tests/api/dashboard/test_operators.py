"""What only operators see: every store, and doctor's findings."""

import pytest
from playwright.sync_api import expect

from tests.support.waiting import wait_for


@pytest.fixture
def many_stores(db):
    db.execute(
        "insert into rowcast.stores (id, name) select 's' || n, 'Shop ' || n from generate_series(1, 5000) n"
    )


def test_the_picker_finds_one_of_thousands_and_stays_fresh(dashboard, server, db, many_stores):
    page, picker = dashboard.page, dashboard.field("Store")
    dashboard.log_in("/webhooks", server.token(operator=True))
    picker.click()
    expect(page.get_by_role("option")).to_have_count(20)
    page.keyboard.type("shop 499")
    expect(page.get_by_role("option")).to_have_count(11)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.wait_for_url("**/#/webhooks?store=s4990")
    expect(picker).to_have_value("Shop 4990")

    db.execute("insert into rowcast.stores (id, name) values ('new', 'Newcomer')")
    picker.click()
    page.keyboard.type("newc")
    page.keyboard.press("Enter")
    expect(picker).to_have_value("Newcomer")
    db.execute("update rowcast.stores set name = 'Renamed', mode = 'test' where id = 'new'")
    expect(picker).to_have_value("Renamed")
    expect(page.locator(".store")).to_contain_text("Test mode")

    dashboard.refusals = {404, 502}
    page.route("**/api/stores?limit=21", lambda route: route.fulfill(status=502, body="Away"), times=1)
    picker.click()
    expect(page.locator(".store-choices")).to_contain_text("answered 502")
    expect(page.get_by_role("option")).to_have_count(20)
    page.keyboard.press("Escape")

    db.execute("delete from rowcast.stores where id = 'new'")
    dashboard.link("Flows").click()
    dashboard.expect_text("There is no store 'new'.", "Create a flow")
    expect(picker).to_have_value("default")


def test_an_operator_sees_who_is_failing_and_what_doctor_finds(
    dashboard, server, db, many_stores, make_worker, receiver, wait_for_deliveries
):
    page = dashboard.page
    receiver.respond = lambda _: 500
    body = {"name": "CRM", "topics": ["*"], "target": {"url": receiver.url}, "retries": 1}
    server.client(store="s4000").post("/api/subscriptions", json=body).raise_for_status()
    db.execute("select rowcast.emit('order.placed', '{}', null, 's4000')")
    worker = make_worker()
    wait_for_deliveries(1, "failed")
    worker.stop()
    wait_for(lambda: not db.execute("select rowcast.count_live_workers() as n").fetchone().n)
    db.execute("select rowcast.emit('order.placed', '{}', null, 's3000')")
    db.execute("update rowcast.inbox set occurred_at = now() - interval '2 hours'")

    dashboard.log_in("/doctor", server.token(operator=True))
    expect(page.locator(".findings li", has_text="No worker is running")).to_contain_text("rowcast worker")
    dashboard.expect_text("2 faults", "The schema is up to date.")

    dashboard.link("Stores").click()
    rows = page.locator("tbody tr")
    expect(rows.nth(0).locator("td")).to_have_text(
        ["Shop 4000s4000", "Failing", "1 subscriber failing", "", "1"]
    )
    expect(rows.nth(1).locator("td")).to_have_text(["Shop 3000s3000", "Behind", "", "2 h", ""])
    dashboard.expect_text("Healthy 4,999", "And 4,901 more")
    dashboard.link("Behind 1").click()
    expect(rows).to_have_count(1)
    dashboard.link("All 5,001").click()
    expect(rows).to_have_count(100)
    dashboard.field("Search the stores").fill("4000")
    expect(rows).to_have_count(1)
    dashboard.link("1").click()
    expect(dashboard.rows()).to_contain_text("CRM")

    # The view's requests may still be on their way.
    dashboard.refusals = {401}
    dashboard.button("Log out").click()
    dashboard.log_in("/stores")
    dashboard.expect_text("This page needs an operator token.")
    expect(dashboard.link("Doctor")).to_have_count(0)
