from decimal import Decimal

import pytest
from msgspec.structs import replace

from tests.adapters.targets.flow.mail_servers import MailServer

TRUE_REVENUE = """select placed_on, count(*), sum(total) from shop.orders
                  where status in ('paid', 'shipped', 'delivered') group by 1 order by 1"""


@pytest.fixture
def mail():
    server = MailServer()
    yield server
    server.stop()


@pytest.fixture
def settings(settings, mail):
    return replace(settings, smtp_url=f"smtp://127.0.0.1:{mail.port}", email_from="shop@example.com")


def test_orders_are_counted_thanked_for_refunded_and_flagged(install, db, mail, cli):
    shop = install("shop")
    db.execute(
        """insert into shop.orders (email, total, card_token)
           select 'customer' || n || '@example.com', n * 10.01, 'tok' from generate_series(1, 4) n"""
    )
    db.execute("update shop.orders set status = 'paid' where id < 4")
    db.execute("update shop.orders set status = 'delivered', tracking_code = 'TRK2' where id = 2")
    assert "card_token" not in shop.one("order.delivered").data
    (message,) = mail.messages
    assert (message["To"], message["Subject"]) == ("customer2@example.com", "Your order ORD-1002 has arrived")
    assert "TRK2" in message.get_content()

    db.execute("insert into shop.returns (order_id, reason) values (2, 'Ordered twice')")
    db.execute("update shop.returns set status = 'received'")
    assert shop.one("order.refunded").resource_id == "2"
    expected = db.execute(TRUE_REVENUE).fetchall()
    assert expected[0].sum == Decimal("40.04")
    assert db.execute("select * from shop.revenue").fetchall() == expected

    db.execute("update shop.revenue set amount = 0")
    cli("rebuild", "revenue", "--app", "rowcast.api.demo.shop.app:app")
    assert db.execute("select * from shop.revenue").fetchall() == expected

    shop.skip_waits()
    shop.drain()
    assert db.execute("select resource_id, tag from rowcast.tags").fetchall() == [("4", "unpaid")]


def test_stock_and_pages_have_names_for_their_changes(install, db):
    shop = install("shop")
    for stock in (10, 9, 8):
        db.execute("update shop.products set stock = %s where sku = 'MUG'", [stock])
    db.execute("update shop.pages set published = not published")
    assert shop.one("product.low_stock").data["stock"] == 9
    assert shop.one("page.published").resource_id == "sale"
