-- name: create
create table bench.carts (id bigint primary key, shop text not null);
alter table bench.orders add foreign key (bucket) references bench.carts on delete cascade;
create index on bench.orders (bucket);
select rowcast.track('bench.carts', store_column => 'shop');

-- name: track_with_nothing
select rowcast.untrack('bench.orders');
select rowcast.refresh_captures();

-- name: track_with_store_column
select rowcast.track('bench.orders', resource => 'order', store_column => 'shop');
select rowcast.refresh_captures();

-- name: track_with_store_via
select rowcast.track('bench.orders', resource => 'order', store_via => 'bucket')

-- name: empty
truncate bench.orders, bench.carts, rowcast.deleted_parents

-- name: add_parents
insert into bench.carts select id, 'shop-' || id from generate_series(0, %(count)s - 1) id

-- name: insert
insert into bench.orders (id, shop, bucket, total, email, address, note)
select id, 'shop-' || id %% %(parents)s, id %% %(parents)s, total, email, address, note from bench.new_orders(%(count)s, 1)

-- name: update
update bench.orders set version = version + 1

-- name: single_updates
-- Each row has a transaction of its own, without a round trip or a wait for the disk to hide what capture costs.
do $$
declare
    order_id bigint;
begin
    foreach order_id in array array(select id from bench.orders) loop
        update bench.orders set version = version + 1 where id = order_id;
        set local synchronous_commit = off;
        commit;
    end loop;
end
$$

-- name: cascade
delete from bench.carts

-- name: events_in_the_right_store
select count(*) from rowcast.inbox where resource = 'order' and store_id = data::json ->> 'shop'
