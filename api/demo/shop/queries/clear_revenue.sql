delete from shop.revenue
