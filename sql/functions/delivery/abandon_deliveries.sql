-- abandon_deliveries(ids, error) -> integer
-- Turns pending deliveries into dead letters without another attempt, and says how many there were.
create or replace function rowcast.abandon_deliveries(ids text[], error text) returns integer
language plpgsql set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
    batch record;
    total integer := 0;
begin
    perform rowcast.lock_subscriber_states(ids);
    for batch in
        with ended as (
            delete from rowcast.pending_deliveries p where p.id = any (ids)
            returning p.*, rowcast.attempts_so_far(p) as attempts
        ), finished as (
            -- Its attempts all count as earlier ones, as `error` now says why it was given up.
            insert into rowcast.finished_deliveries (
                id, subscriber_id, store_id, event_id, event_type, created_at, status, attempt, error,
                earlier_attempts, progress, merged_into, merged_ids, merged_event_ids)
            select id, subscriber_id, store_id, event_id, event_type, created_at, 'failed', attempt, $2,
                   attempts, progress, merged_into, merged_ids, merged_event_ids
            from ended
        )
        select subscriber_id, array_agg(id) as ids, array_remove(array_agg(distinct ordering_key), null) as keys
        from ended group by subscriber_id
    loop
        update rowcast.subscriber_states set dead_letter_count = dead_letter_count + cardinality(batch.ids)
        where subscriber_id = batch.subscriber_id;
        perform rowcast.end_merged_deliveries(batch.ids);
        perform rowcast.release_next_in_order(batch.subscriber_id, batch.keys);
        perform rowcast.announce_dead_letters(batch.ids);
        total := total + cardinality(batch.ids);
    end loop;
    return total;
end
$$;
