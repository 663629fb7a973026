"""What the page says of runs, and of the waits and mistakes in a flow."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from tests.adapters.targets.flow.mail_servers import MailServer


@pytest.fixture
def settings(settings):
    # The server starts an event loop, and Playwright has one running in this thread.
    with ThreadPoolExecutor() as thread:
        mail = thread.submit(MailServer).result()
    mail.refuse = lambda address: "550 No such user" if address.startswith("gone") else None
    yield replace(settings, smtp_url=f"smtp://127.0.0.1:{mail.port}", email_from="shop@example.com")
    mail.stop()


@pytest.fixture
def make_flow(api):
    def make(name, *actions):
        body = {"name": name, "trigger": {"type": "event", "topics": ["order.created"]}, "actions": actions}
        return api.post("/api/flows", json=body).raise_for_status().json()["id"]

    return make


@pytest.mark.usefixtures("orders", "worker")
def test_a_run_shows_its_true_state_whatever_happens_to_its_flow(dashboard, api, db, make_flow):
    cancel_on = {"topics": ["order.updated"], "filter": 'data.status == "paid"'}
    wait = {"type": "wait", "seconds": 88200, "cancelOn": cancel_on}
    flow = make_flow("Remind", wait, {"type": "note", "text": "Still unpaid"})
    mail = {"type": "email", "subject": "Thanks", "text": "Thanks"}
    thanks = make_flow("Thank", mail | {"to": ["ann@example.com", "gone@example.com"]})
    lost = make_flow("Lose", {"type": "note", "text": "First"}, mail | {"to": "gone@example.com"})
    db.execute("insert into orders (id) values (1), (2)")

    dashboard.log_in(f"/flows/{thanks}")
    expect(dashboard.rows("order 1")).to_contain_text("1 recipient refused")
    dashboard.rows("order 1").click()
    dashboard.expect_text("The mail server refused recipient 2 with code 550.")
    dashboard.visit(f"/flows/{lost}", "Lose")
    expect(dashboard.rows("order 1")).to_contain_text("Action 2: The SMTP server refused every recipient.")

    dashboard.visit(f"/flows/{flow}", "Remind")
    dashboard.expect_text(
        '1 day 30 minutes, and stop if order.updated comes first with data.status == "paid"'
    )
    expect(dashboard.rows("order 1")).to_contain_text(re.compile("Waiting.*Continues in"))
    db.execute("update orders set status = 'paid' where id = 1")
    expect(dashboard.rows("order 1").locator(".badge")).to_have_text("Cancelled")

    changes = {"actions": [{"type": "tag", "add": ["late"]}], "enabled": False}
    api.patch(f"/api/flows/{flow}", json=changes).raise_for_status()
    expect(dashboard.rows("order 2")).to_contain_text(re.compile("Paused.*Continues when it is resumed"))
    dashboard.rows("order 2").click()
    run = dashboard.page.locator(".row-body:visible")
    for text in ("The run keeps the actions that it began with.", "Still unpaid", "and until it is resumed"):
        expect(run).to_contain_text(text)
    expect(run.get_by_role("link", name="order 2")).to_have_attribute("href", "#/resources/order/2")

    run.locator("a[href*='/deliveries/']").click()
    dashboard.expect_title("Run of order.created")
    api.delete(f"/api/flows/{flow}").raise_for_status()
    db.execute("select rowcast.abandon_orphans()")
    expect(dashboard.page.locator(".page-header .badge")).to_have_text("Failed")
    dashboard.expect_text("Its flow was deleted")
    expect(dashboard.page.locator(".steps .badge")).to_have_text(["Stopped", "Not started"])


def test_a_wait_takes_any_unit_and_messages_count_from_one(dashboard, api, db, make_flow):
    dashboard.refusals = {400}
    flow = make_flow("Remind", {"type": "wait", "seconds": 7200})
    dashboard.log_in(f"/flows/{flow}/edit")
    expect(dashboard.field("Wait for")).to_have_value("2")
    expect(dashboard.field("Unit")).to_have_value("hour")
    dashboard.field("Wait for").fill("366")
    dashboard.field("Unit").select_option("day")
    dashboard.button("Save changes").click()
    dashboard.expect_text("It must be at most 365 days.")
    dashboard.field("Wait for").fill("1.1")
    dashboard.field("Unit").select_option("hour")
    dashboard.field("Filter").fill('{"a" 1}')
    dashboard.button("Save changes").click()
    dashboard.expect_text("at character 6")
    dashboard.field("Filter").fill("")
    dashboard.button("Save changes").click()
    dashboard.expect_text("1 hour 6 minutes")
    assert api.get(f"/api/flows/{flow}").json()["actions"][0]["seconds"] == 3960

    reason = "Invalid filter at position 7: Use == to compare."
    db.execute("update rowcast.subscribers set enabled = false, disabled_reason = %s", [reason])
    dashboard.page.reload()
    dashboard.expect_text("Invalid filter at character 8: Use == to compare.")
