"""The page as a whole: its addresses, its reference, and its life under a prefix."""

import socket
import threading
from contextlib import contextmanager

import pytest
import uvicorn
from litestar import Litestar
from playwright.sync_api import expect
from starlette.applications import Starlette
from starlette.routing import Mount

from rowcast.api import Embedded
from tests.support.waiting import wait_for

HOSTS = {
    "litestar": lambda rowcast: Litestar(
        [rowcast.at("/ops/hooks")], lifespan=[rowcast.lifespan], logging_config=None
    ),
    "starlette": lambda rowcast: Starlette(routes=[Mount("/ops/hooks", rowcast)], lifespan=rowcast.lifespan),
}


@contextmanager
def hosting(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        host = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="on"))
        thread = threading.Thread(target=host.run, args=([listener],))
        thread.start()
        try:
            wait_for(lambda: host.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            host.should_exit = True
            thread.join()


@pytest.mark.parametrize("host", HOSTS)
def test_it_works_under_a_prefix_and_keeps_its_cookie_there(dashboard, settings, host):
    with hosting(HOSTS[host](Embedded(settings, worker=False))) as url:
        dashboard.url = f"{url}/ops/hooks"
        dashboard.log_in("/webhooks")
        dashboard.expect_text("No webhooks yet")
        dashboard.link("API reference").click()
        dashboard.expect_text("/api/events")

        assert all(each.startswith(dashboard.url) for each in dashboard.requested)
        assert [cookie["path"] for cookie in dashboard.page.context.cookies()] == ["/ops/hooks/api"]
        dashboard.page.close()


def test_the_reference_shows_every_operation_of_the_schema(dashboard, api):
    page = dashboard.page
    count = sum(map(len, api.get("/schema").json()["paths"].values()))
    dashboard.log_in("/reference")
    expect(dashboard.rows("`")).to_have_count(0)
    page.evaluate("document.querySelectorAll('details.row').forEach((row) => (row.open = true))")
    expect(page.get_by_role("heading", name="Statuses")).to_have_count(count)

    dashboard.field("Search the routes").fill("post /api/subscriptions create")
    dashboard.rows().click()
    page.locator("tr:has(code:text-is('target')) summary").first.click()
    dashboard.expect_text("For agents. Never shown again.")


def test_empty_views_say_what_to_do_and_wrong_addresses_say_so(dashboard, server):
    dashboard.log_in(token=server.token(operator=True))
    dashboard.expect_text("No table is tracked", "rowcast.track(")
    dashboard.visit("/flows", "Flows")
    expect(dashboard.link("Create a flow")).to_be_visible()
    dashboard.visit("/settings?tab=agents", "Settings")
    dashboard.expect_text(f"{server.url}/mcp")

    dashboard.refusals = {404}
    for path in (
        "/nowhere",
        "/events/%ff",
        "/events/1",
        *(f"/{kind}/{'0' * 26}" for kind in ("events", "deliveries", "functions")),
    ):
        dashboard.visit("/echo", "Echo")
        dashboard.visit(path, "Not found")


def test_a_webhooks_page_says_when_and_why_it_is_disabled(dashboard, db, subscribe):
    webhook = subscribe("https://crm.example.com/hook")
    dashboard.log_in(f"/webhooks/{webhook['id']}")
    db.execute("update rowcast.subscribers set enabled = false, disabled_reason = 'It answered 410.'")

    dashboard.expect_text("Disabled", "It answered 410.")
    dashboard.button("Resume").click()
    expect(dashboard.page.get_by_label("Catch up")).to_be_checked()


def test_a_list_says_when_the_server_is_away_and_recovers(dashboard):
    dashboard.log_in("/events")
    dashboard.refusals = {502}
    dashboard.page.route("**/api/**", lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"))
    expect(dashboard.page.locator(".feed .notice")).to_contain_text("answered 502")
    dashboard.page.unroute("**/api/**")
    expect(dashboard.page.locator(".feed .notice")).to_have_count(0)
