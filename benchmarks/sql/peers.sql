-- name: create_jobs_schema
create schema bench_jobs;
set local search_path = bench_jobs

-- name: queue_procrastinate_jobs
set local search_path = bench_jobs;
insert into procrastinate_jobs (queue_name, task_name, args)
select 'default', 'deliver', bench.envelope(o)::jsonb from bench.orders o order by id

-- name: gate_procrastinate
lock table bench_jobs.procrastinate_jobs in exclusive mode

-- name: procrastinate_is_drained
select not exists (select from bench_jobs.procrastinate_jobs)

-- name: queue_graphile_jobs
select count(*) from graphile_worker.add_jobs(array(
    select ('deliver', bench.envelope(o), null, null, null, null, null, null)::graphile_worker.job_spec
    from bench.orders o order by id))

-- name: queue_graphile_jobs_on_write
create function bench.queue_job() returns trigger language plpgsql as $$
begin
    perform graphile_worker.add_job('deliver', bench.envelope(new));
    return null;
end
$$;
create trigger queue_job after insert on bench.orders for each row execute function bench.queue_job()

-- name: gate_graphile
lock table graphile_worker._private_jobs in exclusive mode

-- name: graphile_is_drained
select not exists (select from graphile_worker._private_jobs)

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
