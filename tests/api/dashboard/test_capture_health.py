"""What the dashboard shows when events are lost, or can't match."""

from playwright.sync_api import expect


def test_lost_events_are_announced_beside_other_warnings(dashboard, db, orders):
    db.execute("alter table rowcast.inbox add check (false); insert into orders values (1), (2)")
    dashboard.log_in("/webhooks")
    warnings = dashboard.page.locator(".warnings")
    expect(warnings).to_contain_text("Events were lost, as Rowcast could not record them: up to 2.")
    expect(warnings).to_contain_text("No worker is running")


def test_a_renamed_column_is_named_on_the_overview_and_on_its_webhook(dashboard, db, orders, subscribe):
    subscribe("http://127.0.0.1:9/hook", filter='data.status == "paid"')
    db.execute("alter table orders rename status to state")
    dashboard.log_in()
    dashboard.expect_text("The webhook CRM names the field status, which events of public.orders don't have.")
    dashboard.page.locator(".notice").get_by_role("link", name="CRM").click()
    dashboard.expect_text("This webhook names the field status")


def test_an_operator_sees_which_columns_are_kept_out(dashboard, server, orders, db):
    db.execute(
        "select rowcast.track('orders', exclude => '{total}'); alter table orders add new_total numeric"
    )
    db.execute("create table people (id int, ssn text); select rowcast.track('people', include => '{id}')")
    dashboard.log_in(token=server.token(operator=True))
    dashboard.expect_text("Withholds new_total", "named after a hidden one: new_total", "Includes only id")
