"""The team's view of what its customers get."""

import pytest
from playwright.sync_api import expect


@pytest.mark.usefixtures("orders", "worker")
def test_exposures_are_listed_and_a_link_opens_the_stores_portal(dashboard, server, db, subscribe, receiver):
    page = dashboard.page
    dashboard.log_in("/public-events", server.token(operator=True))
    dashboard.expect_text("No public events yet", "rowcast.expose(")
    db.execute(
        """select rowcast.expose('order.placed', topic => 'order.created', filter => 'data.status == "open"',
                                 fields => '{id, total}', description => 'An order was <b>placed</b>')"""
    )
    subscribe(receiver.url, name="Ours")
    theirs = subscribe(receiver.url, name="Theirs", public=True)
    page.reload()
    dashboard.rows("An order was <b>placed</b>").click()
    dashboard.expect_text("Healthy", "order.created", 'data.status == "open"', '"properties"')

    dashboard.button("Portal link").click()
    page.get_by_label("Read-only").check()
    dashboard.confirm("Create link")
    with page.context.expect_page() as opened:
        dashboard.link("Open the portal").click()
    expect(opened.value.locator("tbody a")).to_have_text(["Theirs"])
    expect(opened.value.locator(".masthead")).to_contain_text("View only")
    opened.value.close()

    db.execute("insert into orders (id) values (1)")
    dashboard.visit("/webhooks", "Webhooks")
    expect(page.locator("tr:has(.badge:text-is('Public')) a")).to_have_text(["Theirs"])
    dashboard.visit(f"/webhooks/{theirs['id']}", "Theirs")
    expect(page.locator(".title-line")).to_contain_text("Public")
    expect(dashboard.rows("order.placed")).to_contain_text("Delivered")

    db.execute("alter table orders drop column total")
    dashboard.visit("/public-events", "Public events")
    expect(dashboard.rows("order.placed")).to_contain_text("Faulty")
