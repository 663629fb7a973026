-- name: taken_schemas
select string_agg(nspname, ', ') from pg_namespace
where nspname in ('rowcast', 'bench', 'bench_jobs', 'graphile_worker')

-- name: drop_everything
drop schema if exists bench, rowcast, bench_jobs, graphile_worker cascade

-- name: create_orders
-- Twelve columns that make about 1 KB of JSON, and don't compress.
create schema bench;
create table bench.orders (
    id bigint primary key,
    shop text not null default 'default',
    bucket integer not null,
    status text not null default 'new',
    total numeric(12, 2) not null,
    version integer not null default 0,
    email text not null,
    address jsonb not null,
    tags text[] not null default '{web,gift}',
    paid boolean not null default false,
    written_at timestamptz not null default clock_timestamp(),
    note text not null
) with (fillfactor = 80);
create table bench.peer_orders (like bench.orders including all) with (fillfactor = 80);
create table bench.lists (id integer primary key, a integer[] not null);
create sequence bench.order_ids;
create sequence bench.updates;
-- Consecutive orders go to different stores, and a store's consecutive orders to different buckets.
create function bench.new_orders(how_many integer, stores integer) returns setof bench.orders language sql as $$
    select id, case when stores = 1 then 'default' else 'shop-' || id % stores end, id / stores % 20, 'new',
           (101 + id % 900 + 0.99)::numeric(12, 2), 0, 'buyer-' || id || '@example.com',
           jsonb_build_object('street', id % 200 || ' Harbour Road', 'postcode', lpad((id % 99999)::text, 5, '0')),
           '{web,gift}'::text[], false, clock_timestamp(), substr(noise, 1 + (id % 1000)::integer, 720)
    from (select nextval('bench.order_ids') as id from generate_series(1, how_many)) ids,
         (select string_agg(md5(n::text), '') as noise from generate_series(1, 60) n) text
$$;
create function bench.envelope(id text, type text, order_id bigint, object json, changed json, previous json)
returns json language sql stable as $$
    select json_build_object(
        'specversion', '1.0', 'id', id, 'source', 'urn:bench', 'type', type, 'time', now(),
        'subject', 'order/' || order_id::text, 'datacontenttype', 'application/json', 'mode', 'live',
        'data', json_build_object('object', object, 'changed', changed, 'previous', previous))
$$

-- name: add_orders
insert into bench.orders select * from bench.new_orders(%(count)s, %(stores)s)

-- name: insert_one
insert into bench.orders (id, shop, bucket, total, email, address, note)
values (nextval('bench.order_ids'), 'default', 0, 101, 'buyer@example.com', '{"street": "1 Harbour Road"}',
        repeat('0123456789', 75))

-- name: insert_quietly
insert into bench.orders (id, shop, bucket, total, email, address, note)
values (nextval('bench.order_ids'), 'quiet', 0, 101, 'buyer@example.com', '{"street": "1 Harbour Road"}',
        repeat('0123456789', 75))
returning id

-- name: add_lists
-- Each list has 10,000 numbers, of one digit so that the event isn't cut. Only the last list has a 1.
insert into bench.lists
select n, numbers || case when n = %(count)s then 1 else 0 end
from generate_series(1, %(count)s) n, (select array(select 2 + mod(i, 8) from generate_series(1, 9999) i) as numbers) list

-- name: updates_so_far
select case when is_called then last_value else 0 end from bench.updates

-- name: avoid_table_scans
-- A plan that is made while a table is empty would scan it for each row that the transaction adds.
set local enable_seqscan = off

-- name: vacuum
vacuum (analyze, skip_locked)

-- name: is_superuser
select current_setting('is_superuser')::boolean

-- name: checkpoint
checkpoint

-- name: server
select version(), current_setting('fsync'), current_setting('synchronous_commit'), current_setting('shared_buffers')

-- name: wal_position
select pg_current_wal_insert_lsn() - '0/0'

-- name: next_xid
select pg_snapshot_xmax(pg_current_snapshot())::text::bigint

-- name: log_statements
-- It holds for sessions that start later.
alter role current_user set log_statement = 'all'

-- name: stop_logging_statements
alter role current_user reset log_statement

-- name: track_statements
create extension if not exists pg_stat_statements

-- name: forget_statements
select pg_stat_statements_reset()

-- name: costliest_statements
-- A statement inside a function is marked with a dot, and its time is also part of its caller's.
select format('%8s ms %8s calls %9s rows %s %s', round(total_exec_time), calls, rows,
              case when toplevel then ' ' else '.' end,
              left(regexp_replace(query, '(--[^\n]*|\s)+', ' ', 'g'), 130))
from pg_stat_statements order by total_exec_time desc limit 20
