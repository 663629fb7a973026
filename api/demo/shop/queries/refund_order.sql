update shop.orders set status = 'refunded', updated_at = now() where id = %(id)s and status = 'delivered'
