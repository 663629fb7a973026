-- claim_lookups(tier, most_events, seconds) -> the claimed stores' rows of lookup_states
-- Keeps other workers from some due stores for a while. A claim only saves work: if it runs out, the events are still
-- made once, because finish_lookups takes them from the queue.
create or replace function rowcast.claim_lookups(tier text, most_events integer, seconds float8)
returns setof rowcast.lookup_states
language plpgsql set search_path = pg_catalog, pg_temp set enable_seqscan = off set enable_bitmapscan = off set jit = off
set plan_cache_mode = force_generic_plan as $$
declare
    due record;
    state rowcast.lookup_states;
begin
    for due in select * from rowcast.due_lookups() d where d.tier = claim_lookups.tier limit most_events loop
        perform from rowcast.lookup_states where store_id = due.store_id for update skip locked;
        continue when not found;
        update rowcast.lookup_states set due_at = clock_timestamp() + make_interval(secs => seconds)
        where store_id = due.store_id and (due_at + interval '0' not between now() and now() + interval '1 minute')
        returning * into state;
        continue when not found;
        return next state;
        most_events := most_events - (select greatest(count(*), 1) from (
            select from rowcast.lookup_queue q where q.store_id = due.store_id order by position limit state.batch_size) head);
        exit when most_events <= 0;
    end loop;
end
$$;
