-- claim_deliveries(dispatcher_id, requests) -> setof pending_deliveries
-- Claims due deliveries for many subscribers at once.
-- One that must wait for an earlier delivery is set aside until that ends, so that a long line is passed only
-- once. It comes back with a null `next_attempt_at`, for the caller to count and skip.
--   requests  a JSON list of rowcast.core.delivery.slots.ClaimRequest
create or replace function rowcast.claim_deliveries(dispatcher_id bigint, requests json)
returns setof rowcast.pending_deliveries
language plpgsql rows 1 set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    ready text[];
    blocked text[];
    together record;
begin
    perform rowcast.renew_lease(dispatcher_id);
    -- A claim that a crash undoes causes a repeat, as the crash would anyway.
    perform set_config('synchronous_commit', 'off', true);
    select array_agg(due.id) filter (where not due.is_blocked), array_agg(due.id) filter (where due.is_blocked)
    into ready, blocked
    from json_to_recordset(requests)
        r (subscriber_id text, after_due_at timestamptz, after_id text, size integer, is_probe boolean,
           max_events integer),
    lateral (
        select * from rowcast.due_deliveries(r.subscriber_id, coalesce(r.after_due_at, '-infinity'), r.after_id, r.size)
        where not r.is_probe
        union all
        select * from rowcast.due_probe(r.subscriber_id) where r.is_probe) due
    where r.max_events is null;

    for together in
        select due.* from json_array_elements(requests) request, rowcast.due_together(request) due
        where request ->> 'max_events' is not null
    loop
        ready := ready || together.ready;
        blocked := blocked || together.blocked;
    end loop;

    -- One that joins an earlier delivery may have been set aside, or may not be due yet.
    return query update rowcast.pending_deliveries
    set claimed_by = dispatcher_id, can_merge = false, next_attempt_at = least(coalesce(next_attempt_at, created_at), now())
    where id = any (ready) returning *;
    return query update rowcast.pending_deliveries set next_attempt_at = null
    where id = any (blocked) and claimed_by is distinct from dispatcher_id returning *;
end
$$;
