-- next_due_at(subscriber_id) -> timestamptz
-- When the subscriber's earliest pending delivery falls due, or null without one.
create or replace function rowcast.next_due_at(subscriber_id text) returns timestamptz
language plpgsql stable set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off
set plan_cache_mode = force_generic_plan as $$
begin
    return (select p.next_attempt_at from rowcast.pending_deliveries p
            where p.subscriber_id = $1 order by p.next_attempt_at limit 1);
end
$$;
