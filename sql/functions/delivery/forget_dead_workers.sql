-- forget_dead_workers() -> void
-- Removes workers that have stopped reporting, and their jobs. No work is lost: a job holds none, and the other
-- workers look for unmatched events and due deliveries every second.
create or replace function rowcast.forget_dead_workers() returns void
-- procrastinate's triggers name its tables without a schema.
language plpgsql set search_path = pg_catalog, rowcast, pg_temp as $$
begin
    delete from rowcast.procrastinate_workers where last_heartbeat < now() - rowcast.worker_timeout();
    delete from rowcast.procrastinate_jobs where status = 'doing' and worker_id is null;
    -- Each worker has a queue of its own, from which it takes a job at once if it is alive.
    delete from rowcast.procrastinate_jobs j where status = 'todo' and exists (
        select from rowcast.procrastinate_events e where e.job_id = j.id and e.at < now() - interval '1 hour');
end
$$;
