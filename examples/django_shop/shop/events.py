"""What Rowcast records in the shop, and what the shop does about it. Rowcast finds this module by name."""

from django.db.models import F, Sum

from rowcast.api.django import DjangoApp, alias, expose, track
from shop.models import Customer, DailyRevenue, Line, Order

track(Customer, resource="customer", store="shop")
track(Order, resource="order", exclude=["card_token"], store="shop")
track(Line, resource="line", store="order__shop")

alias("order.paid", "order.updated", 'changed contains "status" and data.status == "paid"')
alias("order.refunded", "order.updated", 'previous.status == "paid" and data.status == "refunded"')

# Sellers' webhooks get this event with these fields, and nothing else.
expose("order.paid", "order.paid", ["id", "status", "total"], description="An order was paid in full")

app = DjangoApp("shop")


@app.on("order.paid", "order.refunded")
def update_points(event):
    """A function may run twice for an event, so it works the points out afresh, with the customer locked."""
    customer = Customer.objects.select_for_update().filter(pk=event.data["customer_id"]).first()
    if customer:
        paid = customer.order_set.filter(status=Order.Status.PAID)
        customer.points = int(paid.aggregate(spent=Sum("total", default=0))["spent"])
        customer.save(update_fields=["points"])


@app.projection("daily_revenue", "order.paid", "order.refunded")
def daily_revenue(events):
    """A projection's writes commit with its checkpoint, so it can simply add."""
    for event in events:
        amount = event.data["total"] if event.type == "order.paid" else -event.data["total"]
        row, _ = DailyRevenue.objects.get_or_create(day=event.occurred_at.date())
        DailyRevenue.objects.filter(pk=row.pk).update(amount=F("amount") + amount)


@daily_revenue.reset
def clear_revenue():
    DailyRevenue.objects.all().delete()
