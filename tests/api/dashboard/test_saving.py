"""Forms that meet somebody else's edit, or lose an answer."""

import pytest
from playwright.sync_api import expect

from tests.adapters.targets.flow.making import make_flow, note

URL = "https://crm.example.com/hook"


@pytest.mark.parametrize(("page", "collection"), [("webhooks", "subscriptions"), ("flows", "flows")])
def test_a_conflict_keeps_what_was_typed_and_other_edits_are_merged(
    dashboard, api, subscribe, page, collection
):
    made = subscribe(URL) if page == "webhooks" else make_flow(api, note())
    route = f"/api/{collection}/{made['id']}"
    dashboard.refusals = {412}
    dashboard.log_in(f"/{page}/{made['id']}/edit")
    dashboard.field("Name").fill("Mine")
    api.patch(route, json={"name": "Theirs"})
    dashboard.button("Save changes").click()
    dashboard.expect_text("somebody else changed: name.")
    expect(dashboard.field("Name")).to_have_value("Mine")
    assert api.get(route).json()["name"] == "Theirs"

    api.patch(route, json={"enabled": False})
    dashboard.button("Save changes").click()
    dashboard.expect_title("Mine")
    assert api.get(route).json()["enabled"] is False


def test_a_create_whose_answer_was_lost_is_not_made_twice(dashboard, api):
    def lose_answer(route):
        route.fetch()
        route.fulfill(status=502, body="Bad Gateway")

    def submit_and_lose_answer():
        dashboard.field("Name").fill("CRM")
        dashboard.field("Topics").fill("order.*")
        dashboard.field("URL").fill(URL)
        dashboard.page.route("**/api/subscriptions", lose_answer, times=1)
        dashboard.button("Create webhook").click()
        dashboard.expect_text("answered 502")

    def names():
        return [each["name"] for each in api.get("/api/subscriptions").json()["subscriptions"]]

    dashboard.refusals = {409, 502}
    dashboard.log_in("/webhooks/new")
    submit_and_lose_answer()
    dashboard.button("Create webhook").click()
    dashboard.expect_title("CRM")
    assert names() == ["CRM"]

    dashboard.visit("/webhooks/new", "New webhook")
    submit_and_lose_answer()
    dashboard.field("Name").fill("Other")
    dashboard.button("Create webhook").click()
    dashboard.expect_text("Your earlier attempt did create one")
    assert names() == ["CRM", "CRM"]
    dashboard.button("Create webhook").click()
    dashboard.expect_title("Other")
