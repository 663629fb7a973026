-- due_together(request) -> (ready, blocked)
-- Locks what to claim, and what to set aside, for a subscription that batches or coalesces.
--   request  a rowcast.core.delivery.slots.ClaimRequest
create or replace function rowcast.due_together(request json, out ready text[], out blocked text[])
language plpgsql set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    r record;
begin
    select * into r from json_to_record(request) given (
        subscriber_id text, after_due_at timestamptz, after_id text, size integer, is_probe boolean,
        max_events integer, max_wait_ms integer, coalesce_ms integer);
    if r.is_probe then
        r.max_events := 1;
    elsif r.max_wait_ms > 0 then
        r.size := rowcast.ripe_for_batches(r.subscriber_id, r.size, r.max_events, r.max_wait_ms);
    end if;

    select array_agg(due.id) filter (where not due.is_blocked), array_agg(due.id) filter (where due.is_blocked)
    into ready, blocked
    from (
        select * from rowcast.due_deliveries(r.subscriber_id, coalesce(r.after_due_at, '-infinity'), r.after_id, r.size)
        where not r.is_probe
        union all
        select * from rowcast.due_probe(r.subscriber_id) where r.is_probe) due;

    if r.coalesce_ms is not null then
        perform rowcast.hurry_updates(r.subscriber_id, blocked);
        ready := rowcast.hold_back_truncations(r.subscriber_id, ready);
    end if;
    ready := rowcast.gather_in_order(ready, r.size, r.max_events, r.coalesce_ms);
end
$$;
