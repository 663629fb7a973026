-- name: claim_demo
select pg_try_advisory_lock(1919907683, 2000)

-- name: upgrade_shop
-- For a folder in which an earlier release's demo has run.
alter table if exists shop.orders
    add column if not exists merchant_id text not null default 'default', drop column if exists lines

-- name: place_order
with basket as (
    select id, 1 + floor(random() * 3)::integer as quantity from shop.products order by random() limit %(lines)s
), taken as (
    update shop.products p set stock = p.stock - b.quantity from basket b where p.id = b.id
    returning p.sku, p.price, b.quantity
), placed as (
    insert into shop.orders (merchant_id, email, card_token, total)
    select %(merchant)s, %(email)s, md5(random()::text), sum(price * quantity) from taken
    returning id
)
insert into shop.order_lines (order_id, sku, quantity, price)
select placed.id, taken.sku, taken.quantity, taken.price from placed, taken
returning order_id

-- name: move_order
update shop.orders
set status = %(status)s, updated_at = now(),
    tracking_code = case %(status)s when 'shipped' then 'TRK' || upper(left(md5(number), 8)) else tracking_code end
where id = %(id)s

-- name: request_return
insert into shop.returns (order_id, reason) values (%(id)s, %(reason)s)

-- name: receive_return
update shop.returns set status = 'received' where order_id = %(id)s

-- name: abandon_order
delete from shop.orders where id = %(id)s

-- name: restock
update shop.products set stock = stock + 25 where stock < 7

-- name: edit_page
update shop.pages
set content = jsonb_set(content, '{banner,discount}', to_jsonb(%(discount)s::integer)), published = not published
where slug = 'sale'
