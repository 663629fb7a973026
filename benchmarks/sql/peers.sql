-- name: create_jobs_schema
create schema bench_jobs;
set local search_path = bench_jobs

-- name: use_jobs_schema
set local search_path = bench_jobs

-- name: queue_procrastinate_jobs
insert into procrastinate_jobs (queue_name, task_name, args)
select 'default', 'deliver', bench.envelope(o.id::text, 'order.created', o.id, to_json(o), '[]', '{}')::jsonb
from bench.new_orders(%(count)s, %(stores)s) o

-- name: analyze_procrastinate_jobs
analyze procrastinate_jobs

-- name: procrastinate_is_drained
select not exists (select from bench_jobs.procrastinate_jobs)

-- name: drop_graphile
drop schema if exists graphile_worker cascade

-- name: queue_graphile_jobs
select count(*) from graphile_worker.add_jobs(array(
    select ('deliver',
            json_build_object('subscription', o.id %% %(subscriptions)s,
                              'event', bench.envelope(o.id::text, 'order.created', o.id, to_json(o), '[]', '{}')),
            null, null, null, null, null, null)::graphile_worker.job_spec
    from bench.new_orders(%(count)s, %(stores)s) o))

-- name: analyze_graphile_jobs
analyze graphile_worker._private_jobs

-- name: queue_graphile_jobs_on_write
create or replace function bench.queue_job() returns trigger language plpgsql as $$
declare
    after constant jsonb := to_jsonb(new);
    changed json := '[]';
    previous json := '{}';
begin
    if tg_op = 'UPDATE' then
        select json_agg(key), json_object_agg(key, value) into changed, previous
        from jsonb_each(to_jsonb(old)) where value is distinct from after -> key;
        if changed is null then
            return null;
        end if;
    end if;
    perform graphile_worker.add_job('deliver', json_build_object('subscription', 0, 'event', bench.envelope(
        new.id || '-' || new.version, case tg_op when 'UPDATE' then 'order.updated' else 'order.created' end,
        new.id, to_json(new), changed, previous)));
    return null;
end
$$;
create or replace trigger queue_job after insert or update on bench.peer_orders
for each row execute function bench.queue_job()

-- name: graphile_is_drained
select not exists (select from graphile_worker._private_jobs)

-- name: add_orders
insert into bench.peer_orders select * from bench.new_orders(%(count)s, 1)

-- name: insert_one
insert into bench.peer_orders (id, shop, bucket, total, email, address, note)
values (nextval('bench.order_ids'), 'default', 0, 101, 'buyer@example.com', '{"street": "1 Harbour Road"}',
        repeat('0123456789', 75))

-- name: write_times
select id || '-' || version, extract(epoch from written_at)::float8 from bench.peer_orders

-- name: create_trigger_peers
create table bench.audit (
    id bigint generated always as identity primary key, at timestamptz not null default now(),
    table_name text not null, operation text not null, old_row jsonb, new_row jsonb, changed text[]);

create function bench.audit_trigger() returns trigger language plpgsql as $$
begin
    insert into bench.audit (table_name, operation, old_row, new_row)
    values (tg_table_name, tg_op, to_jsonb(old), to_jsonb(new));
    return null;
end
$$;

-- Not a peer: it shows what Rowcast's safeguards cost before any diff is taken.
create function bench.guarded_audit_trigger() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp set timezone = 'UTC' as $$
begin
    insert into bench.audit (table_name, operation, old_row, new_row)
    values (tg_table_name, tg_op, to_jsonb(old), to_jsonb(new));
    return null;
exception when others then
    return null;
end
$$;

create function bench.notify_trigger() returns trigger language plpgsql as $$
declare
    before constant jsonb := to_jsonb(old);
    after constant jsonb := to_jsonb(new);
begin
    insert into bench.audit (table_name, operation, old_row, new_row, changed)
    select tg_table_name, tg_op, jsonb_object_agg(key, value), after, array_agg(key)
    from jsonb_each(before) where value is distinct from after -> key
    having count(*) > 0;
    perform pg_notify('bench', '');
    return null;
end
$$

-- name: attach_audit_trigger
create trigger peer after update on bench.orders for each row execute function bench.audit_trigger()

-- name: attach_guarded_audit_trigger
create trigger peer after update on bench.orders for each row execute function bench.guarded_audit_trigger()

-- name: attach_notify_trigger
create trigger peer after update on bench.orders for each row execute function bench.notify_trigger()

-- name: detach_trigger
drop trigger if exists peer on bench.orders;
truncate bench.audit

-- name: update_all
update bench.orders set version = version + 1

-- name: recorded_updates
select (select count(*) from bench.audit) + (select count(*) from rowcast.inbox where type = 'order.updated')
