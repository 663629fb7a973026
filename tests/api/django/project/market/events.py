from market.models import Cafe, Line, Order
from rowcast.api.django import alias, expose, track

track(Line, resource="line", store="order__shop")
track(Order, resource="order", exclude=["card"], store="shop")
track(Order.tags.through, store="order__shop")
track(Cafe, resource="cafe", exclude=["door_code"], store="shop")
alias("order.paid", "order.updated", {"data.status": "paid"})
expose("order.paid", "order.paid", ["id", "amount"])
