-- hurry_updates(subscriber_id, blocked_ids) -> void
-- Ends the wait of updates that have another kind of event behind them, as nothing more can merge with them.
create or replace function rowcast.hurry_updates(subscriber_id text, blocked_ids text[]) returns void
language plpgsql set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    behind record;
begin
    for behind in
        select p.ordering_key, max(p.event_id) as event_id
        from unnest(blocked_ids) blocked (id),
        lateral (select * from rowcast.pending_deliveries where id = blocked.id offset 0) p
        where not p.can_merge group by p.ordering_key
    loop
        update rowcast.pending_deliveries set next_attempt_at = now() where id = any (array(
            select id from (
                select p.id, p.can_merge, p.next_attempt_at, p.event_id from rowcast.pending_deliveries p
                where p.subscriber_id = $1 and p.ordering_key = behind.ordering_key order by p.event_id offset 0) line
            where can_merge and next_attempt_at > now() and event_id < behind.event_id));
    end loop;
end
$$;
