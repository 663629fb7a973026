"""Logging in and out, and what each token is offered."""

from playwright.sync_api import expect

from rowcast.api.operations.access.logins import login_link


def test_logging_in_leads_to_the_asked_page_and_logging_out_ends_it(dashboard, server):
    page = dashboard.page
    dashboard.refusals = {401}
    page.goto(dashboard.url + "#/webhooks")
    dashboard.field("Token").fill("rc_wrong")
    page.keyboard.press("Enter")
    dashboard.expect_text("The token is unknown")

    dashboard.field("Token").fill(server.token())
    page.keyboard.press("Enter")
    dashboard.expect_title("Webhooks")
    expect(page.locator(".warnings")).to_contain_text("No worker is running")
    assert page.evaluate("[document.cookie, localStorage.length, sessionStorage.length]") == ["", 0, 0]

    dashboard.button("Log out").click()
    dashboard.expect_title("Log in")
    page.reload()
    dashboard.expect_title("Log in")


def test_a_link_logs_in_and_leaves_no_code_behind(dashboard, server):
    token = server.token()
    link = server.call(lambda context: login_link(context.runtime, token, server.url))
    dashboard.page.goto(link)
    dashboard.expect_title("Overview")
    assert dashboard.page.url == dashboard.url + "#/"
    assert not [url for url in dashboard.requested if link[-64:] in url.partition("#")[0]]

    dashboard.refusals = {401}
    dashboard.button("Log out").click()
    dashboard.expect_title("Log in")
    dashboard.page.goto(link)
    dashboard.expect_text("This link has been used")


def test_a_new_token_is_shown_once_and_revoking_ones_own_ends_the_login(dashboard, server):
    page = dashboard.page
    dashboard.log_in("/settings")
    dashboard.button("New token").click()
    dashboard.field("Name").fill("Reports")
    dashboard.confirm("Create token")
    made = server.client_with(page.locator(".notice pre").inner_text())
    assert made.get("/api/me").json()["scopes"] == ["events:read", "settings:read"]

    dashboard.refusals = {401}
    page.get_by_role("row").filter(has_text="This login").get_by_role("button", name="Revoke").click()
    dashboard.confirm("Revoke token")
    dashboard.expect_text("its token was revoked")
    assert made.get("/api/me").status_code == 200


def test_a_token_is_offered_only_what_its_scopes_allow(dashboard, server, subscribe):
    webhook = subscribe("https://crm.example.com/hook")
    dashboard.log_in(token=server.token("settings:read"))
    dashboard.expect_text("Seeing events needs a token with events:read")
    expect(dashboard.link("Events")).to_have_count(0)
    expect(dashboard.field("Store")).to_have_count(0)

    dashboard.visit(f"/webhooks/{webhook['id']}", "CRM")
    dashboard.expect_text("Changing it needs a token with settings:write")
    for name in ("Send test", "Pause", "Delete", "Reveal"):
        expect(dashboard.button(name)).to_have_count(0)
    dashboard.visit("/events", "Not allowed")


def test_a_stores_token_sees_the_tracked_tables_and_where_to_take_a_fault(dashboard, orders, db):
    row = dashboard.page.get_by_role("row").filter(has_text="public.orders")
    dashboard.log_in()
    expect(row).to_contain_text("Healthy")
    expect(dashboard.page.locator("main .notice")).to_have_count(0)

    db.execute("alter table orders disable trigger user")
    dashboard.page.reload()
    expect(row).to_contain_text("Faulty")
    dashboard.expect_text("rowcast doctor")


def test_an_operator_moves_between_stores_and_sees_table_faults(dashboard, server, orders, db, subscribe):
    webhook = subscribe("https://crm.example.com/hook")
    server.token(store="a&b c")
    db.execute("alter table orders disable trigger user")
    dashboard.log_in(token=server.token(operator=True))
    dashboard.expect_text("Faulty", "is disabled, so writes record nothing", "CRM")

    dashboard.field("Store").click()
    dashboard.page.get_by_role("option", name="a&b c").click()
    dashboard.expect_text("No webhooks yet")
    dashboard.link("Create a webhook").click()
    dashboard.field("Name").fill("Theirs")
    dashboard.field("Topics").fill("*")
    dashboard.field("URL").fill("https://theirs.example.com/hook")
    dashboard.button("Create webhook").click()
    dashboard.expect_title("Theirs")
    assert db.execute("select store_id from rowcast.subscribers where name = 'Theirs'").fetchone() == (
        "a&b c",
    )

    dashboard.refusals = {404}
    dashboard.visit(f"/webhooks/{webhook['id']}?store=a%26b+c", "Not found")
