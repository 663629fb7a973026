-- queue_for_lookup(events) -> void
-- Adds public events to their stores' queues, in order. The caller holds match_lock.
--   events  a JSON array of rowcast.core.exposures.drafts.Draft
create or replace function rowcast.queue_for_lookup(events json) returns void
language plpgsql set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off
set plan_cache_mode = force_generic_plan set work_mem = '32MB' as $$
begin
    with queued as (
        insert into rowcast.lookup_queue (
            store_id, type, occurred_at, data, changed, previous, truncated, transaction_id, source_resource,
            source_resource_id, has_row, resource_id)
        select * from json_to_recordset(events) e (
            store_id text, type text, occurred_at timestamptz, data text, changed text[], previous text,
            truncated boolean, transaction_id xid8, source_resource text, source_resource_id text, has_row boolean,
            resource_id text)
        returning store_id
    )
    insert into rowcast.lookup_states (store_id, due_at)
    select store_id, clock_timestamp() from (select distinct store_id from queued) stores
    -- Passing over the stores that are waiting already means that this never locks a row which a worker is claiming.
    where (select due_at from rowcast.lookup_states s where s.store_id = stores.store_id) is null
    on conflict (store_id) do update set due_at = excluded.due_at;
end
$$;
