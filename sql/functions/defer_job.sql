-- defer_job(queue, task, arguments) -> void
-- Queues a job unless the same one is already waiting. procrastinate's own function raises in that case.
-- Jobs are only wake-ups, so the transaction need not wait for the disk: call this in one of its own.
create or replace function rowcast.defer_job(queue text, task text, arguments jsonb) returns void
language plpgsql set search_path = pg_catalog, rowcast, pg_temp as $$
begin
    perform set_config('synchronous_commit', 'off', true);
    insert into rowcast.procrastinate_jobs (queue_name, task_name, args, queueing_lock)
    values (queue, task, arguments, task || arguments::text)
    on conflict do nothing;
end
$$;
