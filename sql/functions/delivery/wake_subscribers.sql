-- wake_subscribers(ids) -> setof text
-- Has due deliveries sent now: a job that is serving the subscriber is nudged, and otherwise one is queued.
-- Returns the queues that have any. Call it after the commit that made them due, or the job may look too early,
-- and in a transaction of its own, which it makes asynchronous: jobs are only wake-ups.
create or replace function rowcast.wake_subscribers(ids text[]) returns setof text
-- procrastinate's triggers name its tables without a schema.
language plpgsql set search_path = pg_catalog, rowcast, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set enable_hashjoin = off set enable_mergejoin = off
set jit = off set plan_cache_mode = force_generic_plan as $$
begin
    perform set_config('synchronous_commit', 'off', true);
    return query
    with due as (
        select s.id, state.leased_until > now() as served,
               -- Only a worker that has loaded a function listens to its queue.
               case s.kind when 'function' then 'rowcast_' || s.id else 'rowcast' end as queue
        from rowcast.subscribers s join rowcast.subscriber_states state on state.subscriber_id = s.id
        where s.id = any (ids) and s.enabled and state.resume_at <= now()
          and (select p.next_attempt_at from rowcast.pending_deliveries p
               where p.subscriber_id = s.id order by p.next_attempt_at limit 1) <= now()
    ), queued as (
        -- procrastinate's own function raises where the same job is already waiting.
        insert into rowcast.procrastinate_jobs (queue_name, task_name, args, queueing_lock)
        select queue, 'rowcast.deliver', jsonb_build_object('subscriber_id', id), id from due where not served
        -- A fixed order keeps two callers from deadlocking on queueing locks.
        order by id
        on conflict do nothing
    )
    select distinct queue from (select queue, case when served then pg_notify('rowcast_due', id) end from due) nudged;
end
$$;
