-- wake_matcher() -> void
-- Queues a match job unless one is waiting, and ahead of any number of deliver jobs.
-- Call it in a transaction of its own, which it makes asynchronous: jobs are only wake-ups.
create or replace function rowcast.wake_matcher() returns void
-- procrastinate's triggers name its tables without a schema.
language plpgsql set search_path = pg_catalog, rowcast, pg_temp as $$
begin
    perform set_config('synchronous_commit', 'off', true);
    insert into rowcast.procrastinate_jobs (queue_name, task_name, priority, queueing_lock)
    values ('rowcast', 'rowcast.match', 1, 'rowcast.match') on conflict do nothing;
end
$$;
