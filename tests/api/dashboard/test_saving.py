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


def lose_answer(route):
    route.fetch()
    route.fulfill(status=502, body="Bad Gateway")


def test_a_replay_or_portal_link_whose_answer_was_lost_is_not_made_twice(dashboard, api, db, subscribe):
    def submit_twice(opener, submit, route):
        dashboard.button(opener).click()
        dashboard.page.route(route, lose_answer, times=1)
        dashboard.confirm(submit)
        expect(dashboard.page.get_by_role("dialog")).to_contain_text("answered 502")
        dashboard.confirm(submit)
        expect(dashboard.page.get_by_role("dialog")).to_have_count(0)

    hook, flow = subscribe(URL)["id"], make_flow(api, note(), name="Thanks")["id"]
    dashboard.refusals = {502}
    dashboard.log_in(f"/webhooks/{hook}")
    submit_twice("Replay", "Replay", "**/replay")
    dashboard.expect_text("Replaying: 0 events")
    dashboard.visit(f"/flows/{flow}", "Thanks")
    submit_twice("Replay", "Replay", "**/replay")
    replays = db.execute("select subscriber_id from rowcast.replays order by id").fetchall()
    assert [each.subscriber_id for each in replays] == [hook, flow]

    dashboard.visit("/public-events", "Public events")
    submit_twice("Portal link", "Create link", "**/portal-links")
    links = db.execute("select from rowcast.tokens where scopes = '{portal}' and revoked_at is null")
    assert links.rowcount == 1


def test_a_create_whose_answer_was_lost_is_not_made_twice(dashboard, api):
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


def test_a_login_in_another_tab_stops_this_one_and_its_input_survives(dashboard, server, window, db):
    own_token = server.token()
    dashboard.refusals = {401}
    dashboard.log_in("/webhooks/new", own_token)
    dashboard.field("Name").fill("CRM")
    dashboard.field("Topics").fill("order.*")
    dashboard.field("URL").fill(URL)

    def log_in_elsewhere(route):
        other = {"token": server.token(store="other")}
        window.request.post(f"{server.url}/api/login", data=other, headers={"X-Requested-With": "rowcast"})
        route.continue_()

    dashboard.page.route("**/api/subscriptions", log_in_elsewhere, times=1)
    dashboard.button("Create webhook").click()
    dashboard.expect_text("Another tab has logged in with a different token", "What you entered is kept")
    assert db.execute("select from rowcast.subscribers").fetchall() == []

    dashboard.field("Token").fill(own_token)
    dashboard.button("Log in").click()
    expect(dashboard.field("URL")).to_have_value(URL)
    dashboard.button("Create webhook").click()
    dashboard.expect_title("CRM")
    assert db.execute("select store_id from rowcast.subscribers").fetchone().store_id == "default"
    assert dashboard.questions == []


def test_leaving_a_filled_form_asks_and_enter_does_not_create_a_flow(dashboard, api):
    dashboard.log_in("/flows/new")
    dashboard.field("Name").fill("Half built")
    dashboard.field("Name").press("Enter")
    dashboard.agrees = False
    with dashboard.page.expect_event("dialog"):
        dashboard.link("Events").click()
    expect(dashboard.page).to_have_url(f"{dashboard.url}#/flows/new")
    expect(dashboard.field("Name")).to_have_value("Half built")
    assert not any(url.endswith("/api/flows") for url in dashboard.requested)

    dashboard.field("Name").fill("")
    dashboard.link("Events").click()
    dashboard.expect_title("Events")
    assert len(dashboard.questions) == 1


def test_enabling_in_the_form_offers_to_catch_up(dashboard, api, subscribe, db):
    made = subscribe(URL, enabled=False)
    dashboard.log_in(f"/webhooks/{made['id']}/edit")
    catch_up = dashboard.page.get_by_label("Catch up")
    expect(catch_up).to_be_hidden()
    dashboard.page.get_by_label("Enabled").check()
    catch_up.check()
    dashboard.button("Save changes").click()
    dashboard.expect_title("CRM")
    saved = db.execute("select enabled, missed_after is not null from rowcast.subscribers").fetchone()
    assert tuple(saved) == (True, True)


def test_a_secret_is_not_replaced_unasked_and_a_new_token_stays(dashboard, api, db):
    def stored():
        return db.execute("select value from rowcast.secrets").fetchone().value

    dashboard.log_in("/settings?tab=tokens")
    dashboard.button("New token").click()
    dashboard.confirm("Create token")
    dashboard.expect_text("Copy this token now")

    dashboard.link("Secrets").click()
    dashboard.button("New secret").click()
    api.put("/api/secrets/KEY", json={"value": "old"})
    dashboard.field("Name").fill("KEY")
    dashboard.field("Value").fill("new")
    dashboard.confirm("Save secret")
    dashboard.expect_text("A secret has this name.")
    assert stored() == "old"
    dashboard.page.get_by_label("Replace the existing secret").check()
    dashboard.confirm("Save secret")
    dashboard.expect_text("{{secrets.KEY}}")
    assert stored() == "new"

    dashboard.link("Tokens").click()
    dashboard.expect_text("Copy this token now")
    dashboard.button("Dismiss").click()
    expect(dashboard.page.get_by_text("Copy this token now")).to_have_count(0)
