-- end_merged_deliveries(ids) -> void
-- Gives what was merged into these finished deliveries their status.
create or replace function rowcast.end_merged_deliveries(ids text[]) returns void
language plpgsql set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    sent rowcast.finished_deliveries;
begin
    for sent in select * from rowcast.finished_deliveries where id = any (ids) and merged_ids is not null loop
        with ended as (
            delete from rowcast.pending_deliveries where id = any (sent.merged_ids) and merged_into = sent.id returning *
        )
        insert into rowcast.finished_deliveries (
            id, subscriber_id, store_id, event_id, event_type, created_at, status, attempt, response_status, error,
            error_detail, merged_into)
        select id, subscriber_id, store_id, event_id, event_type, created_at, sent.status, 0, sent.response_status,
               sent.error, sent.error_detail, sent.id
        from ended;
    end loop;
end
$$;
