-- wake_subscribers(ids) -> setof text
-- Has due deliveries sent now: a job that is serving the subscriber is nudged, and otherwise one is queued.
-- Returns the queue of each that had any. Call it after the commit that made them due, or the job may look too early.
create or replace function rowcast.wake_subscribers(ids text[]) returns setof text
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    due record;
begin
    for due in
        select s.id, state.leased_until > now() as served,
               -- Only a worker that has loaded a function listens to its queue.
               case s.kind when 'function' then 'rowcast_' || s.id else 'rowcast' end as queue
        from rowcast.subscribers s join rowcast.subscriber_states state on state.subscriber_id = s.id
        where s.id = any (ids) and s.enabled and state.resume_at <= now() and rowcast.next_due_at(s.id) <= now()
        -- A fixed order keeps two callers from deadlocking on queueing locks.
        order by s.id
    loop
        if due.served then
            perform pg_notify('rowcast_due', due.id), set_config('synchronous_commit', 'off', true);
        else
            perform rowcast.defer_job(due.queue, 'rowcast.deliver', jsonb_build_object('subscriber_id', due.id));
        end if;
        return next due.queue;
    end loop;
end
$$;
