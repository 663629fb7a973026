-- append_public_events(events) -> void
-- Appends to the public log, counts the types and moves the head. The caller holds match_lock.
--   events  a JSON array of rowcast.core.exposures.drafts.Draft, each with its id
create or replace function rowcast.append_public_events(events json) returns void
language plpgsql set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off
set plan_cache_mode = force_generic_plan set work_mem = '32MB' as $$
begin
    with appended as (
        insert into rowcast.public_events (
            id, store_id, type, resource_id, occurred_at, data, changed, previous, truncated, transaction_id,
            source_resource, source_resource_id)
        select * from json_to_recordset(events) e (
            id text, store_id text, type text, resource_id text, occurred_at timestamptz, data text, changed text[],
            previous text, truncated boolean, transaction_id xid8, source_resource text, source_resource_id text)
        returning id, store_id, type
    ), counted as (
        insert into rowcast.public_event_types as seen (store_id, type, event_count, last_event_id)
        select store_id, type, count(*), max(id) from appended group by store_id, type
        on conflict (store_id, type) do update
        set event_count = seen.event_count + excluded.event_count, last_event_id = excluded.last_event_id
    )
    update rowcast.log_head set last_id = greatest(last_id, (select max(id) from appended)) where only_row;
    perform pg_notify('rowcast_log', '');
end
$$;
