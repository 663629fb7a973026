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
create sequence bench.order_ids;
create function bench.add_orders(how_many integer, shops integer default 1) returns void language sql as $$
    insert into bench.orders (id, shop, bucket, total, email, address, note)
    select id, case when shops = 1 then 'default' else 'shop-' || id % shops end, id / shops % 20,
           101 + id % 900 + 0.99, 'buyer-' || id || '@example.com',
           jsonb_build_object('street', id % 200 || ' Harbour Road', 'postcode', lpad((id % 99999)::text, 5, '0')),
           substr(noise, 1 + (id % 1000)::integer, 720)
    from (select nextval('bench.order_ids') as id from generate_series(1, how_many)) ids,
         (select string_agg(md5(n::text), '') as noise from generate_series(1, 60) n) text
$$;
create function bench.envelope(o bench.orders) returns json language sql stable as $$
    select json_build_object(
        'specversion', '1.0', 'id', o.id::text, 'source', 'urn:bench', 'type', 'order.created', 'time', now(),
        'subject', 'order/' || o.id, 'datacontenttype', 'application/json', 'mode', 'live',
        'data', json_build_object('object', to_json(o), 'changed', '[]'::json, 'previous', '{}'::json))
$$

-- name: add_orders
select bench.add_orders(%(count)s, %(shops)s)

-- name: settle
vacuum (analyze, skip_locked)

-- name: checkpoint
checkpoint

-- name: server
select version(), current_setting('fsync'), current_setting('synchronous_commit'), current_setting('shared_buffers')

-- name: someone_waits
select exists (select from pg_locks where not granted)

-- name: wal_position
select pg_current_wal_insert_lsn() - '0/0'

-- name: transactions
select xact_commit + xact_rollback from pg_stat_database where datname = current_database()

-- name: write_times
select id::text, extract(epoch from written_at)::float8 from bench.orders
