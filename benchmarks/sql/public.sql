-- name: make_subscriptions_public
-- No face can change this, but it spares making all the subscriptions again. No worker is running.
alter table rowcast.subscribers disable trigger user;
update rowcast.subscribers set is_public = true where not is_public;
alter table rowcast.subscribers enable trigger user

-- name: make_subscriptions_private
alter table rowcast.subscribers disable trigger user;
update rowcast.subscribers set is_public = false where is_public;
alter table rowcast.subscribers enable trigger user

-- name: forget_exposure
select rowcast.unexpose('order.placed');
truncate rowcast.public_events, rowcast.public_event_types, rowcast.lookup_queue, rowcast.lookup_states

-- name: create_lines
create table if not exists bench.order_lines (
    order_id bigint, line integer, sku text not null, quantity integer not null, primary key (order_id, line));
create or replace view bench.order_payloads as
select o.id, o.shop as store_id,
       (select jsonb_agg(jsonb_build_object('sku', l.sku, 'quantity', l.quantity) order by l.line)
        from bench.order_lines l where l.order_id = o.id) as lines
from bench.orders o

-- name: add_lines
-- For the orders that will be written next.
insert into bench.order_lines
select id, line, 'sku-' || id %% 997, line
from bench.order_ids, generate_series(last_value, last_value + %(count)s) id, generate_series(1, 2) line
on conflict do nothing

-- name: expose
select rowcast.expose(
    'order.placed', 'order.created', visible || case when %(lookup)s::text is not null then '{lines}'::text[] end,
    lookup => %(lookup)s)
from rowcast.tracked_tables where resource = 'order'

-- name: expose_deletions
select rowcast.expose('order.removed', 'order.deleted', '{id}')

-- name: is_drained
select (select position from rowcast.inbox order by position desc limit 1) is null
   and not exists (select from rowcast.lookup_states where due_at is not null)
   and not exists (select from rowcast.pending_deliveries)
