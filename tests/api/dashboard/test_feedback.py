"""What the page says after a refusal or a change."""

import pytest
from playwright.sync_api import expect


def expect_only_error(dashboard, field, text):
    errors = dashboard.page.locator(".field-error:not(:empty), .form .notice")
    expect(errors).to_have_count(1)
    expect(dashboard.page.locator(f'[data-field="{field}"] > .field-error')).to_contain_text(text)
    expect(errors).to_be_in_viewport()
    assert field not in errors.inner_text().split(":")[:-1] and "`" not in errors.inner_text()


def test_a_broken_limit_is_put_in_plain_words_under_its_field(dashboard):
    dashboard.refusals = {400}
    dashboard.log_in("/webhooks/new")
    dashboard.field("Name").fill("CRM")
    dashboard.field("Topics").fill("order.*")
    dashboard.field("URL").fill("https://crm.example.com/hook")
    dashboard.page.get_by_text("Format, headers").click()
    for label, field, typed, message in [
        ("Name", "name", "", "This can't be empty."),
        ("URL", "target.url", "crm", "The URL must start with"),
        ("Bus topic", "busTopic", "x" * 201, "Use at most 200 characters."),
        ("Requests a second", "rateLimit", "fast", "Give a number."),
        ("Requests a second", "rateLimit", "0", "It must be at least 0.001."),
        ("Attempts in all", "retries", "1.5", "Give a whole number."),
        ("Attempts in all", "retries", "101", "It must be at most 100."),
    ]:
        good = dashboard.field(label).input_value()
        dashboard.field(label).fill(typed)
        dashboard.field(label).press("Enter")
        expect_only_error(dashboard, field, message)
        dashboard.field(label).fill(good)


def test_an_error_about_a_whole_action_appears_at_that_action(dashboard):
    dashboard.refusals = {400}
    dashboard.log_in("/flows/new")
    dashboard.field("Name").fill("Thank")
    dashboard.field("Topics").fill("order.created")
    dashboard.button("Create flow").click()
    expect_only_error(dashboard, "actions", "Give 1 to 20 actions")

    for kind in ("note", "email"):
        dashboard.field("Kind of action").select_option(kind)
        dashboard.button("Add action").click()
    for label in ("Note", "To", "Subject", "Text"):
        dashboard.field(label).fill("ann@example.com")
    dashboard.button("Create flow").click()
    expect_only_error(dashboard, "actions[1]", "To send email, set ROWCAST_SMTP_URL")


@pytest.mark.parametrize("kind", ["webhooks", "flows"])
def test_rotating_says_so_and_shows_the_new_secret(dashboard, api, db, subscribe, kind):
    url = "https://crm.example.com/hook"
    if kind == "webhooks":
        made = subscribe(url)
    else:
        trigger, actions = {"type": "event", "topics": ["order.*"]}, [{"type": "webhook", "url": url}]
        made = api.post("/api/flows", json={"name": "CRM", "trigger": trigger, "actions": actions}).json()
    dashboard.log_in(f"/{kind}/{made['id']}")
    dashboard.button("Rotate secret").click()
    dashboard.confirm("Rotate secret")

    dashboard.expect_text("The secret was rotated.")
    dashboard.button("Reveal").first.click()
    new, old = db.execute("select secret, previous_secret from rowcast.subscribers").fetchone()
    assert old not in (None, new)
    dashboard.expect_text(new)

    dashboard.button("Rotate secret").click()
    dashboard.page.get_by_label("End the old secrets now").check()
    dashboard.confirm("Rotate secret")
    dashboard.expect_text("Give the receiver the new one, shown below, now.")
    newest, old = db.execute("select secret, previous_secret from rowcast.subscribers").fetchone()
    assert (newest != new, old) == (True, None)


def test_a_hold_and_a_replaced_dead_letter_are_explained(
    dashboard, api, db, subscribe, receiver, worker, wait_for_deliveries
):
    subscription = subscribe(receiver.url, retries=1)["id"]
    receiver.respond = lambda request: 400
    db.execute("select rowcast.emit('order.placed')")
    wait_for_deliveries(1, "failed")
    receiver.respond = lambda request: (429, {"retry-after": 600}, b"")
    api.post(f"/api/subscriptions/{subscription}/replay", json={"since": 0, "onlyMissing": True})
    wait_for_deliveries(2, "failed")
    new, old = api.get("/api/deliveries").json()["deliveries"]

    dashboard.log_in("/webhooks")
    dashboard.expect_text("Held", "The endpoint asked to wait until")
    dashboard.visit(f"/webhooks/{subscription}", "CRM")
    dashboard.expect_text("The endpoint asked to wait until")
    dashboard.visit(f"/deliveries/{old['id']}", "Delivery of order.placed")
    expect(dashboard.page.locator(".page-header .badge")).to_have_text("Replaced")
    expect(dashboard.link(new["id"])).to_be_visible()
    expect(dashboard.button("Retry now")).to_have_count(0)


def test_a_merged_delivery_links_to_the_one_that_was_sent(
    dashboard, api, db, subscribe, receiver, worker, wait_for_deliveries
):
    subscribe(receiver.url, coalesceMs=100)
    db.execute("select rowcast.emit('order.updated', resource_id => '1') from generate_series(1, 2)")
    wait_for_deliveries(2, "delivered")
    sent, merged = api.get("/api/deliveries").json()["deliveries"]
    dashboard.log_in(f"/deliveries/{merged['id']}")
    dashboard.expect_text("Merged into")
    expect(dashboard.link(sent["id"])).to_be_visible()
