"""What people come to the dashboard to do."""

import re

from playwright.sync_api import expect

from tests.adapters.targets.flow.making import make_flow, without_ids
from tests.support.waiting import wait_for


def test_an_event_arrives_and_opens_to_its_diff_and_timeline(dashboard, worker, orders, db):
    page = dashboard.page
    dashboard.log_in("/events")
    dashboard.expect_text("No events yet")

    db.execute("""insert into orders values (7, 'open', 10, '{"ship": {"city": "Oslo", "zip": "1"}}')""")
    db.execute("""update orders set status = 'paid', extra = '{"ship": {"city": "Bergen", "zip": "1"}}'""")
    dashboard.rows("order.updated").press("Enter")
    expect(page.locator(".diff code")).to_have_text(["extra.ship.city", "status"])
    expect(page.locator(".diff del")).to_have_text(['"Oslo"', '"open"'])
    expect(page.locator(".diff ins")).to_have_text(['"Bergen"', '"paid"'])

    # The list holds still under an open row.
    db.execute("delete from orders")
    expect(dashboard.button("Go live 1 new")).to_be_visible()
    expect(dashboard.rows()).to_have_count(2)

    dashboard.link("Timeline").click()
    dashboard.expect_title("order 7")
    expect(page.locator(".timeline strong")).to_have_text(["order.deleted", "order.updated", "order.created"])


def test_events_are_searched_by_an_address_that_survives_a_reload(dashboard, worker, orders, db):
    db.execute("insert into orders (id, total) select n, n from generate_series(1, 60) n")
    dashboard.log_in("/events")
    expect(dashboard.rows()).to_have_count(50)
    dashboard.button("Load older").click()
    expect(dashboard.rows()).to_have_count(60)
    expect(dashboard.button("Load older")).to_be_hidden()

    dashboard.refusals = {400}
    dashboard.field("Type").fill("ord*.created")
    expect(dashboard.field("Type")).to_have_attribute("aria-invalid", "true")
    dashboard.field("Type").fill("order.*")
    dashboard.field("Filter").fill("data.total > 57")
    expect(dashboard.rows()).to_have_count(3)
    dashboard.page.reload()
    expect(dashboard.rows()).to_have_count(3)
    expect(dashboard.field("Filter")).to_have_value("data.total > 57")


def test_a_webhook_is_created_tested_paused_resumed_and_deleted(dashboard, worker, orders, db, receiver, api):
    page = dashboard.page
    dashboard.refusals = {400}
    db.execute("insert into orders (id, total) values (1, 5), (2, 500)")
    wait_for(lambda: api.get("/api/events").json()["events"])
    dashboard.log_in("/webhooks")
    dashboard.link("Create a webhook").click()

    dashboard.field("Name").fill("Big orders")
    dashboard.field("Topics").press_sequentially("crea")
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_text(["order.created2 events"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    # Each emoji is one code point to the server, and two units to the browser.
    dashboard.field("Filter").fill('data.status != "🎉🎉" && data.total > 100')
    expect(page.locator(".marked mark")).to_have_text("&&")
    page.locator(".marked").click()
    page.keyboard.type("and")
    expect(page.locator(".matches li")).to_have_text([re.compile("order 2")])

    dashboard.field("URL").fill("ftp://example.com")
    dashboard.button("Create webhook").click()
    expect(dashboard.field("URL")).to_have_attribute("aria-invalid", "true")
    expect(dashboard.field("URL")).to_be_focused()
    dashboard.field("URL").fill(receiver.url)
    page.keyboard.press("Enter")
    dashboard.expect_title("Big orders")
    (saved,) = api.get("/api/subscriptions").json()["subscriptions"]
    assert saved["topics"] == ["order.created"]
    assert saved["filter"] == 'data.status != "🎉🎉" and data.total > 100'

    expect(page.locator("main")).not_to_contain_text(saved["target"]["secret"])
    dashboard.button("Reveal").first.click()
    dashboard.expect_text(saved["target"]["secret"])
    dashboard.button("Send test").click()
    dashboard.expect_text("The test was delivered. HTTP 200")

    dashboard.button("Pause").click()
    expect(page.locator(".page-header .badge")).to_have_text("Paused")
    db.execute("insert into orders (id, total) values (3, 300)")
    wait_for(lambda: api.get("/api/events?resourceId=3").json()["events"])
    dashboard.button("Resume").click()
    page.get_by_label("Catch up").check()
    dashboard.confirm("Resume")
    expect(page.locator(".page-header .badge")).to_have_text("Active")
    assert [request.json()["type"] for request in receiver.wait_for(2)] == ["test.ping", "order.created"]

    dashboard.button("Replay").click()
    dashboard.confirm("Replay")
    assert sorted(request.json()["subject"] for request in receiver.wait_for(4)[2:]) == ["order/2", "order/3"]
    dashboard.expect_text("The replay has queued 2 events.")

    dashboard.button("Delete").click()
    dashboard.confirm("Cancel")
    dashboard.button("Delete").click()
    # The page may poll once more before it leaves.
    dashboard.refusals.add(404)
    dashboard.confirm("Delete webhook")
    dashboard.expect_text("No webhooks yet")


def test_dead_letters_are_retried_one_and_all(
    dashboard, worker, orders, db, receiver, subscribe, wait_for_deliveries
):
    receiver.respond = lambda request: 422
    subscribe(receiver.url, retries=2)
    db.execute("insert into orders (id) values (1), (2), (3)")
    wait_for_deliveries(3, "failed")
    receiver.respond = lambda request: 200
    dashboard.log_in("/dead-letters")
    expect(dashboard.page.locator(".links .count")).to_have_text("3")

    dashboard.rows("CRM").first.click()
    expect(dashboard.page.get_by_role("cell", name="HTTP 422")).to_have_count(2)
    dashboard.button("Retry now").click()
    expect(dashboard.rows()).to_have_count(2)
    wait_for_deliveries(1, "delivered")

    dashboard.button("Retry all").click()
    dashboard.confirm("Retry all")
    dashboard.expect_text("Retrying 2 dead letters.", "No dead letters")
    wait_for_deliveries(3, "delivered")


def test_a_flow_is_built_watched_and_edited(dashboard, worker, orders, db, api):
    page = dashboard.page
    dashboard.refusals = {400}
    dashboard.log_in("/flows/new")
    dashboard.field("Name").fill("Chase")
    dashboard.field("Topics").fill("order.created")
    for kind in ("Wait", "Add a note"):
        dashboard.field("Kind of action").select_option(label=kind)
        dashboard.button("Add action").click()
    dashboard.field("Note").fill("Order {{data.id}} came")
    dashboard.field("Wait for").fill("soon")
    dashboard.button("Move up").last.click()
    dashboard.button("Create flow").click()
    expect(dashboard.field("Wait for")).to_have_attribute("aria-invalid", "true")
    dashboard.field("Wait for").fill("60")
    dashboard.field("Cancel on").fill("order.deleted")
    dashboard.button("Create flow").click()
    dashboard.expect_title("Chase")

    db.execute("insert into orders (id) values (7)")
    dashboard.rows("order.created").click()
    expect(page.locator(".row .steps .badge")).to_have_text(["Done", "Waiting"])
    db.execute("delete from orders")
    expect(page.locator(".row .steps .badge")).to_have_text(["Done", "Cancelled"])

    dashboard.button("Pause").click()
    expect(page.locator(".page-header .badge")).to_have_text("Paused")
    dashboard.link("Edit").click()
    dashboard.field("Wait for").fill("1")
    dashboard.field("Unit").select_option("minute")
    dashboard.button("Save changes").click()
    dashboard.expect_text("1 minute, and stop if order.deleted comes first")
    (flow,) = api.get("/api/flows").json()["flows"]
    assert not flow["enabled"]
    assert without_ids(flow["actions"]) == [
        {"type": "note", "text": "Order {{data.id}} came"},
        {"type": "wait", "seconds": 60, "cancelOn": {"topics": ["order.deleted"]}},
    ]
    dashboard.visit("/resources/order/7", "order 7")
    dashboard.expect_text("Order 7 came")


def test_a_bearer_stays_with_its_action_and_is_not_inherited_by_a_replacement(dashboard, api, db):
    def bearers():
        return db.execute("select jsonb_path_query_array(actions, '$[*].bearer') from rowcast.subscribers")

    flow = make_flow(api, {"type": "webhook", "url": "http://127.0.0.1:9/a", "bearer": "s3cret"})
    dashboard.log_in(f"/flows/{flow['id']}")
    dashboard.link("Edit").click()
    dashboard.field("URL").fill("http://127.0.0.1:9/b")
    dashboard.button("Save changes").click()
    dashboard.link("Edit").click()
    assert bearers().fetchone()[0] == ["s3cret"]

    dashboard.button("Remove action").click()
    dashboard.field("Kind of action").select_option(label="Call a webhook")
    dashboard.button("Add action").click()
    dashboard.field("URL").fill("http://127.0.0.1:9/b")
    dashboard.button("Save changes").click()
    expect(dashboard.link("Edit")).to_be_visible()
    assert bearers().fetchone()[0] == []


def test_a_run_shows_the_recipients_that_were_refused(dashboard, worker, api, db, orders):
    flow = make_flow(api, {"type": "note", "text": "stands in for a mail"})
    db.execute("insert into orders (id) values (1)")
    wait_for(lambda: db.execute("select id from rowcast.finished_deliveries").fetchall())
    refused = '{"refused_recipients": {"0": [{"index": 1, "code": 550}]}}'
    db.execute("update rowcast.finished_deliveries set progress = progress || %s::jsonb", [refused])
    dashboard.log_in(f"/flows/{flow['id']}")
    dashboard.rows("order.created").click()
    dashboard.expect_text("The mail server refused recipient 2 with code 550.")


def test_a_secret_header_reaches_the_echo_sink_and_an_edit_keeps_the_bearer(dashboard, api, db):
    dashboard.log_in("/settings?tab=secrets")
    dashboard.button("New secret").click()
    dashboard.field("Name").fill("KEY")
    dashboard.field("Value").fill("hush")
    dashboard.confirm("Save secret")
    dashboard.expect_text("{{secrets.KEY}}")

    dashboard.link("Echo").click()
    dashboard.link("Create an echo webhook").click()
    dashboard.field("Topics").fill("*")
    dashboard.field("Send to").select_option("agent")
    dashboard.field("Bearer token").fill("abc")
    dashboard.page.get_by_text("Format, headers").click()
    dashboard.button("Add header").click()
    dashboard.field("Header name").fill("X-Key")
    dashboard.field("Header value").fill("{{secrets.KEY}}")
    dashboard.page.get_by_label("Keep the start of failed answers").check()
    dashboard.button("Create webhook").click()
    dashboard.link("Edit").click()
    dashboard.field("URL").fill(dashboard.field("URL").input_value() + " ")
    dashboard.button("Save changes").click()
    dashboard.expect_text("Bearer set", "The first 1 KB is kept")
    assert db.execute("select bearer, headers from rowcast.subscribers").fetchone() == (
        "abc",
        {"X-Key": "{{secrets.KEY}}"},
    )

    dashboard.button("Send test").click()
    dashboard.expect_text("The test was delivered.")
    dashboard.link("Echo").click()
    dashboard.rows("Verified").click()
    dashboard.expect_text("webhook-signature: v1,", '"type": "test.ping"')
