-- count_live_workers() -> bigint
-- How many workers have sent a heartbeat recently enough to count as running.
create or replace function rowcast.count_live_workers() returns bigint
language sql stable set search_path = pg_catalog, pg_temp as $$
    select count(*) from rowcast.procrastinate_workers where last_heartbeat > now() - rowcast.worker_timeout()
$$;
