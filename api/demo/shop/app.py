"""The shop's reactions to its own events: a revenue report, and refunds."""

from datetime import date
from decimal import Decimal
from pathlib import Path

import msgspec
from psycopg import Connection

from rowcast.api import App, Event

app = App("shop")
SQL = {file.stem: file.read_bytes() for file in Path(__file__).with_name("queries").glob("*.sql")}


class Order(msgspec.Struct):
    id: int
    total: Decimal
    placed_on: date


class Return(msgspec.Struct):
    order_id: int


@app.projection("revenue", ["order.paid", "order.refunded"])
def revenue(events: list[Event[Order]], connection: Connection) -> None:
    """Adding to a total is safe, as each event takes effect exactly once."""
    for event in events:
        order, sign = event.data, 1 if event.type == "order.paid" else -1
        change = {"day": order.placed_on, "orders": sign, "amount": sign * order.total}
        connection.execute(SQL["add_revenue"], change)


@revenue.reset
def clear_revenue(connection: Connection) -> None:
    connection.execute(SQL["clear_revenue"])


@app.on("return.received")
def refund(parcel: Return, connection: Connection) -> None:
    """A function may run twice, so the update refunds only an order that is still `delivered`."""
    connection.execute(SQL["refund_order"], {"id": parcel.order_id})
