-- release_next_in_order(subscriber_id, ordering_keys) -> void
-- For each key, makes the first delivery in line due, now that the one before it has ended.
create or replace function rowcast.release_next_in_order(subscriber_id text, ordering_keys text[]) returns void
language plpgsql set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off
set plan_cache_mode = force_generic_plan as $$
begin
    update rowcast.pending_deliveries set next_attempt_at = created_at
    where next_attempt_at is null and id = any (array(
        select (select p.id from rowcast.pending_deliveries p
                where p.subscriber_id = $1 and p.ordering_key = key order by p.event_id limit 1)
        from unnest(ordering_keys) key));
end
$$;
