"""Data shows as it is: markup as text, and numbers with every digit."""

import json
from urllib.parse import quote

from playwright.sync_api import expect

MARKUP = "<img src=x onerror=console.error(1)><b>bold</b>"
BIG_ID = "9007199254740993"
AMOUNT = "12345678901234567890.123456789"


def test_markup_is_text_everywhere_and_fits_a_narrow_window(
    dashboard, server, worker, db, api, receiver, subscribe, wait_for_deliveries
):
    page = dashboard.page
    receiver.respond = lambda request: (400, {}, MARKUP.encode())
    webhook = subscribe(receiver.url, name=MARKUP, topics=["page.updated"], format="changes", retries=1)
    trigger = {"type": "event", "topics": ["page.updated"], "filter": f'actor == "{MARKUP}"'}
    actions = [{"type": "note", "text": "{{data.body}}"}]
    flow = api.post("/api/flows", json={"name": MARKUP, "trigger": trigger, "actions": actions}).json()
    api.post("/api/tokens", json={"name": MARKUP})
    api.patch("/api/stores/default", json={"name": MARKUP})
    db.execute(
        "create table page (id text primary key, body text, extra jsonb); select rowcast.track('page')"
    )
    db.execute("insert into page values (%s, 'plain', '{}')", [MARKUP])
    with db.transaction():
        db.execute("select rowcast.set_actor(%s)", [MARKUP])
        extra = json.dumps({MARKUP: 1, "constructor": 2, "__proto__": 3})
        db.execute("update page set body = %s, extra = %s", [MARKUP, extra])
    wait_for_deliveries(1, "failed")
    wait_for_deliveries(1, "delivered")
    page.set_viewport_size({"width": 360, "height": 800})

    def expect_markup_as_text(*selectors):
        for selector in selectors:
            expect(page.locator(selector, has_text=MARKUP).first).to_be_visible()
        expect(page.locator("main img, b")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

    dashboard.log_in("/events?type=page.updated", server.token(operator=True))
    dashboard.rows().click()
    expect_markup_as_text(".diff code", ".diff ins", ".facts code", ".json-key", ".json-string", ".row-link")
    for name in ("extra.constructor", "extra.__proto__"):
        expect(page.locator(".diff-row", has_text=name).locator("del")).to_have_text("(absent)")
    dashboard.visit("/dead-letters", "Dead letters")
    dashboard.rows().click()
    expect_markup_as_text(".cell", "pre")
    for path, title, selectors in [
        ("/", "Overview", [".row-link"]),
        (f"/resources/page/{quote(MARKUP, safe='')}", f"page {MARKUP}", [".diff ins", "pre", "p.verbatim"]),
        (f"/webhooks/{webhook['id']}", MARKUP, []),
        (f"/webhooks/{webhook['id']}/edit", "Edit webhook", [".breadcrumb", ".matches"]),
        (f"/flows/{flow['id']}", MARKUP, [".facts code"]),
        ("/settings", "Settings", ["td"]),
    ]:
        dashboard.visit(path, title)
        expect_markup_as_text(*selectors)


def test_numbers_keep_their_digits_on_the_way_in_and_out(dashboard, worker, orders, db, api):
    page = dashboard.page
    db.execute(f"insert into orders (id, total) values ({BIG_ID}, {AMOUNT[:-1]}8), (9007199254740992, 1.50)")
    db.execute(f"update orders set total = {AMOUNT} where id = {BIG_ID}")
    dashboard.log_in("/events")
    expect(dashboard.rows("total: 1.50")).to_have_count(1)
    dashboard.rows("order.updated").click()
    expect(page.locator(".diff del")).to_have_text(f"{AMOUNT[:-1]}8")
    expect(page.locator(".diff ins")).to_have_text(AMOUNT)
    expect(page.locator(".row pre")).to_contain_text(f'"id": {BIG_ID},')

    dashboard.visit("/webhooks/new", "New webhook")
    dashboard.field("Name").fill("Exact")
    dashboard.field("Topics").fill("order.created")
    dashboard.field("Filter").fill(f'{{"id": {BIG_ID}, "total": {{"lt": {AMOUNT}}}}}')
    expect(page.locator(".matches li")).to_have_count(1)
    dashboard.field("URL").fill("https://crm.example.com/hook")
    dashboard.button("Create webhook").click()
    dashboard.link("Edit").click()
    dashboard.field("Filter").fill(dashboard.field("Filter").input_value().replace('"lt"', '"lte"'))
    dashboard.button("Save changes").click()
    dashboard.expect_title("Exact")
    assert f'"filter":{{"id":{BIG_ID},"total":{{"lte":{AMOUNT}}}}}' in api.get("/api/subscriptions").text

    awkward = r'[-0,1e400,1E-7,0.10,-5,"7.0 \" 8.0\\",{"1.0":[2.50,true]},"exact-1:2"]'
    script = "text => import('./static/js/lib/json.js').then(json => json.stringify(json.parse(text)))"
    assert page.evaluate(script, awkward) == awkward
