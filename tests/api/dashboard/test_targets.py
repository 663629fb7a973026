"""The webhook form with presets, credentials and brokers."""

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from tests.support.waiting import wait_for


@pytest.fixture
def settings(settings):
    others = {kind: f"{kind}://127.0.0.1:1" for kind in ("kafka", "nats")}
    return replace(settings, connections={"main": "redis://127.0.0.1:1", **others})


def test_a_preset_fills_the_form_previews_a_real_event_and_delivers(dashboard, orders, worker, db, receiver):
    db.execute("insert into orders (id, status) values (7, '<b>\"paid\"')")
    wait_for(lambda: db.execute("select from rowcast.events").fetchall())
    dashboard.refusals = {400}
    dashboard.log_in("/webhooks/new")
    dashboard.button("Meilisearch").click()
    dashboard.field("Url").fill(receiver.url)
    dashboard.field("Resource").fill("order")
    dashboard.confirm("Fill in the form")
    expect(dashboard.field("Index")).to_have_attribute("aria-invalid", "true")
    dashboard.field("Index").fill("orders")
    dashboard.confirm("Fill in the form")

    preview = dashboard.page.locator(".request-preview")
    expect(preview).to_contain_text("/indexes/orders/documents?primaryKey=id")
    expect(preview).to_contain_text('"status": "<b>\\"paid\\""')
    dashboard.field("Requests").fill('[{"method": "PUT", "path": "/o/{{resourceId}}"}]')
    expect(preview).to_contain_text(f"PUT {receiver.url.rstrip('/')}/o/7")
    dashboard.field("MEILISEARCH_KEY").fill("hunter2")
    dashboard.button("Create webhook").click()
    dashboard.expect_title("Meilisearch orders")
    dashboard.expect_text("PUT /o/{{resourceId}}")

    db.execute("insert into orders (id) values (8)")
    (request,) = wait_for(lambda: receiver.requests)
    assert request.headers["authorization"] == "Bearer hunter2"


def test_credentials_are_kept_through_an_edit_and_a_target_can_become_a_broker(dashboard, server, db):
    def stored():
        return db.execute("select to_jsonb(s)::text from rowcast.subscribers s").fetchone()[0]

    dashboard.refusals = {400}
    dashboard.log_in("/webhooks/new", server.token(operator=True))
    dashboard.page.get_by_text("OAuth and certificates").click()
    dashboard.page.get_by_text("Shape or batch").click()
    for label, text in {
        "Name": "CRM",
        "Topics": "order.*",
        "URL": "https://crm.example.com/hook",
        "OAuth token URL": "https://login.example.com/token",
        "Client ID": "shop",
        "Client secret": "hunter2",
        "Events in a batch": "100",
    }.items():
        dashboard.field(label).fill(text)
    dashboard.button("Create webhook").click()
    dashboard.expect_text("shop at https://login.example.com/token", "batches of 100")

    dashboard.link("Edit").click()
    dashboard.field("Client ID").fill("market")
    dashboard.button("Save changes").click()
    dashboard.expect_text("market at https://login.example.com/token")
    assert "hunter2" in stored()

    dashboard.link("Edit").click()
    dashboard.field("Send to").select_option("redis")
    expect(dashboard.field("URL")).to_be_hidden()
    dashboard.field("Connection").fill("other")
    dashboard.field("Publish to").fill("shop:{{store}}")
    dashboard.button("Save changes").click()
    dashboard.expect_text("Set ROWCAST_CONNECTION_OTHER")
    dashboard.field("Connection").fill("main")
    dashboard.button("Save changes").click()
    dashboard.expect_title("CRM")
    dashboard.expect_text("A Redis stream", "shop:{{store}}")
    assert "hunter2" not in stored()

    for kind, name in {"kafka": "Kafka", "nats": "NATS JetStream"}.items():
        dashboard.link("Edit").click()
        dashboard.field("Send to").select_option(kind)
        expect(dashboard.field("Entries to keep")).to_be_hidden()
        dashboard.field("Connection").fill(kind)
        dashboard.field("Publish to").fill(f"shop.{kind}")
        dashboard.button("Save changes").click()
        dashboard.expect_title("CRM")
        dashboard.expect_text(name, f"shop.{kind}")

    dashboard.link("Edit").click()
    dashboard.field("Send to").select_option("agent")
    dashboard.field("URL").fill("https://agent.example.com/inbox")
    dashboard.button("Save changes").click()
    dashboard.expect_title("CRM")
    dashboard.visit("/webhooks", "Webhooks")
    expect(dashboard.page.locator("tbody tr")).to_contain_text(["Agent"])
