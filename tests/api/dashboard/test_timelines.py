"""A resource's timeline, and who and when the page says that an event is of."""

from datetime import UTC, datetime
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.support.waiting import wait_for


def wait_until_matched(db):
    wait_for(lambda: not db.execute("select from rowcast.inbox").fetchall())


@pytest.mark.usefixtures("worker")
def test_a_timeline_explains_cuts_aliases_key_changes_and_truncations_as_they_happen(dashboard, db):
    db.execute(
        """create table lines (order_id int, sku text, status text, note jsonb, primary key (order_id, sku));
        select rowcast.track('lines', resource => 'line');
        select rowcast.alias('line.shipped', 'line.updated', 'data.status == "shipped"')"""
    )
    db.execute("select rowcast.set_actor('user:7', 'Ann <b>'); insert into lines values (1, 'a/b', 'open')")
    wait_until_matched(db)
    typed = quote('[1,"a/b"]', safe="")
    dashboard.log_in(f"/resources/line/{typed}")
    dashboard.expect_title('line [1, "a/b"]')
    dashboard.expect_text("order_id = 1", 'sku = "a/b"', "Ann <b> (user:7)", '"status": "open"')

    steps = dashboard.page.locator(".timeline > li")
    db.execute("update lines set note = (select jsonb_object_agg(n, n) from generate_series(1, 9000) n)")
    db.execute("update lines set note = null")
    db.execute("update lines set status = 'shipped'")
    db.execute("update lines set status = 'open', sku = 'c'")
    expect(steps).to_have_count(5)
    expect(steps.nth(3).locator(".badge")).to_have_text("Cut")
    expect(steps.nth(3).locator("del, ins")).to_have_text(["null", "(cut)"])
    expect(steps.nth(1)).to_contain_text("Also recorded as line.shipped")
    expect(steps.first).to_contain_text('Its history goes on under line [1, "c"]')
    dashboard.expect_text("No row has this key.")

    dashboard.link('line [1, "c"]').first.click()
    dashboard.expect_title('line [1, "c"]')
    expect(steps).to_contain_text(['Its earlier history is under line [1, "a/b"]'])
    db.execute("truncate lines")
    db.execute("truncate lines")
    wait_until_matched(db)
    dashboard.expect_text("A TRUNCATE removed it.")
    expect(steps).to_have_count(2)
    dashboard.link("line.truncated").click()
    dashboard.expect_text("A TRUNCATE emptied the table. Its rows get no events of their own.")

    dashboard.visit("/events", "Events")
    expect(dashboard.rows("line.created")).to_contain_text("Ann <b> (user:7)")
    dashboard.rows("line.shipped").click()
    dashboard.page.locator(".facts div", has_text="Alias of").get_by_role("link").click()
    dashboard.expect_title("line.updated")


@pytest.mark.usefixtures("worker")
def test_older_pages_stay_as_new_events_arrive(dashboard, db):
    db.execute("select rowcast.emit('order.seen', resource_id => '1') from generate_series(1, 52)")
    wait_until_matched(db)
    dashboard.log_in("/resources/order/1")
    dashboard.button("Load older").click()
    steps = dashboard.page.locator(".timeline > li")
    expect(steps).to_have_count(52)
    db.execute("select rowcast.emit('order.paid', resource_id => '1')")
    expect(steps).to_have_count(53)
    expect(steps.first).to_contain_text("order.paid")


@pytest.mark.usefixtures("worker")
def test_a_truncation_logged_in_another_store_shows_only_its_time(server, db):
    db.execute(
        """create table carts (id int primary key, shop text);
        select rowcast.track('carts', resource => 'cart', store_column => 'shop')"""
    )
    db.execute("insert into carts values (1, 'acme')")
    db.execute("select rowcast.set_actor('user:root'); truncate carts")
    wait_until_matched(db)
    wanted = {"resource": "cart", "resourceId": "1"}
    answer = server.client("events:read", store="acme").get("/api/timeline", params=wanted)
    removal, creation = answer.json()["entries"]
    assert (removal["kind"], removal["event"], creation["kind"]) == ("truncated", None, "event")
    assert "user:root" not in answer.text
    assert server.client(store="other").get("/api/timeline", params=wanted).json()["entries"] == []
    assert server.client("settings:read").get("/api/timeline", params=wanted).status_code == 403


def test_a_backlog_is_charted_when_it_occurred(dashboard, api, db, make_worker):
    db.execute("select rowcast.emit('order.placed') from generate_series(1, 5)")
    db.execute("update rowcast.inbox set occurred_at = now() - interval '3 hours'")
    db.execute("select rowcast.emit('order.placed') from generate_series(1, 2)")
    make_worker()
    wait_until_matched(db)

    buckets = api.get("/api/activity/events?period=day").json()["buckets"]
    late, recent = [bucket for bucket in buckets if bucket["events"]]
    assert (late["events"], recent["events"]) == (5, 2)
    assert (datetime.now(UTC) - datetime.fromisoformat(late["at"])).total_seconds() >= 3 * 3600
    dashboard.log_in()
    dashboard.expect_text("2in the last hour")
