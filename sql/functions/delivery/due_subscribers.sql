-- due_subscribers(count_claimed, dispatcher_id) -> (id, kind, store_id)
-- The subscribers for which something could be sent now.
--   count_claimed  whether deliveries that a living dispatcher has claimed count too
--   dispatcher_id  the caller's, or null. Without `count_claimed`, subscribers that it would be refused are left out.
create or replace function rowcast.due_subscribers(count_claimed boolean, dispatcher_id bigint)
returns table (id text, kind text, store_id text)
language plpgsql stable set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set enable_hashjoin = off set enable_mergejoin = off
set enable_sort = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    living constant bigint[] := array(select d.id from rowcast.dispatchers d where not count_claimed);
begin
    return query
    select s.id, coalesce(s.target_kind, s.kind), s.store_id
    from rowcast.owed_subscribers() owed (id),
    lateral (select from rowcast.pending_deliveries p
             where p.subscriber_id = owed.id and p.next_attempt_at <= now()
               and (p.claimed_by is null or p.claimed_by <> all (living))
             order by p.next_attempt_at limit 1) due,
    lateral (select * from rowcast.subscribers s where s.id = owed.id offset 0) s,
    lateral (select * from rowcast.subscriber_states state where state.subscriber_id = owed.id offset 0) state
    where s.enabled and state.resume_at <= now() and state.next_start_at <= now() + interval '1 second'
      and (state.slots ? dispatcher_id::text or not state.slots ?| living::text[] or not rowcast.is_exclusive(s, state, true))
      and not (select rowcast.is_restored());
end
$$;
