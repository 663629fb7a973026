-- finish_lookups(steps) -> text[]
-- Ends the claims on stores, and takes the events that are done from their queues. It gives the stores whose events the
-- caller must now append. The caller holds match_lock.
--
-- A store's events are taken only if all of them are still there. Otherwise another worker has made some, or an erasure
-- has removed some, and what was read for the rest may be older than that.
--   steps  a JSON array of rowcast.core.exposures.pacing.Step
create or replace function rowcast.finish_lookups(steps json) returns text[]
language plpgsql set search_path = pg_catalog, pg_temp set enable_seqscan = off set enable_bitmapscan = off set jit = off
set plan_cache_mode = force_generic_plan as $$
declare
    step record;
    taken text[] := '{}';
begin
    for step in select * from json_to_recordset(steps) s (
        store_id text, first bigint, last bigint, count integer, batch_size integer, failure_count integer, error text,
        is_stalled boolean, wait_seconds float8)
    loop
        if step.count > 0 and step.count = (
            select count(*) from rowcast.lookup_queue where store_id = step.store_id and position between step.first and step.last
        ) then
            delete from rowcast.lookup_queue where store_id = step.store_id and position between step.first and step.last;
            taken := taken || step.store_id;
        end if;
        update rowcast.lookup_states
        set (due_at, failure_count, error, is_stalled) = (
                select case when is_waiting then clock_timestamp() + make_interval(secs => step.wait_seconds) end,
                       case when is_waiting then step.failure_count else 0 end, case when is_waiting then step.error end,
                       is_waiting and step.is_stalled
                from (select exists (select from rowcast.lookup_queue q where q.store_id = step.store_id)) queue (is_waiting)),
            batch_size = step.batch_size
        where store_id = step.store_id;
    end loop;
    return taken;
end
$$;
