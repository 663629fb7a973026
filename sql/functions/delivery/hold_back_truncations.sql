-- hold_back_truncations(subscriber_id, ids) -> text[]
-- A `truncated` event is about every row, so it ends the wait of its table's updates, and lets them go first.
-- Gives those of these due deliveries that can go now. The others are looked at again in a moment.
create or replace function rowcast.hold_back_truncations(subscriber_id text, ids text[]) returns text[]
language plpgsql set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    truncation record;
    updates text[];
begin
    for truncation in
        select p.id, p.event_id, regexp_replace(p.event_type, 'truncated$', 'updated') as update_type
        from unnest(ids) given (id), lateral (select * from rowcast.pending_deliveries where id = given.id offset 0) p
        where p.event_type like '%.truncated' and p.attempt = 0 and not p.out_of_order
    loop
        -- It doesn't wait for a retry, nor for what is set aside behind one.
        updates := array(
            select id from (
                select * from rowcast.pending_deliveries p
                where p.subscriber_id = $1 and p.next_attempt_at is not null order by p.next_attempt_at offset 0) p
            where event_type = truncation.update_type and event_id < truncation.event_id and attempt = 0
              and ordering_key is not null);
        continue when updates = '{}';
        update rowcast.pending_deliveries set next_attempt_at = now()
        where id = any (updates) and can_merge and next_attempt_at > now();
        update rowcast.pending_deliveries set next_attempt_at = now() + interval '200 ms' where id = truncation.id;
        ids := array_remove(ids, truncation.id);
    end loop;
    return ids;
end
$$;
