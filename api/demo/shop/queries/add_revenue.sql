insert into shop.revenue as r (day, orders, amount) values (%(day)s, %(orders)s, %(amount)s)
on conflict (day) do update set orders = r.orders + excluded.orders, amount = r.amount + excluded.amount
