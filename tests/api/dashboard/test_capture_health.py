"""What the dashboard shows when events are lost, or can't match."""

from playwright.sync_api import expect


def test_lost_events_are_announced_beside_other_warnings(dashboard, db, orders):
    db.execute("alter table rowcast.inbox add check (false); insert into orders values (1), (2)")
    dashboard.log_in("/webhooks")
    warnings = dashboard.page.locator(".warnings")
    expect(warnings).to_contain_text("Events were lost, as Rowcast could not record them: up to 2.")
    expect(warnings).to_contain_text("No worker is running")
