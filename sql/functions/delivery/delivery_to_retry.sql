-- delivery_to_retry(id) -> text
-- The delivery that this one was merged into, as long as that can be retried. Otherwise the delivery itself.
create or replace function rowcast.delivery_to_retry(id text) returns text
language plpgsql set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    sent_id constant text := coalesce(
        (select p.merged_into from rowcast.pending_deliveries p where p.id = $1),
        (select case when f.replaced_by is null then f.merged_into end from rowcast.finished_deliveries f where f.id = $1));
begin
    return coalesce(
        (select p.id from rowcast.pending_deliveries p where p.id = sent_id),
        (select case when f.status = 'failed' and f.replaced_by is null then f.id end
         from rowcast.finished_deliveries f where f.id = sent_id),
        $1);
end
$$;
