-- leave_line(ids) -> void
-- Takes deliveries whose attempt has failed out of their resource's line, unless the subscription is ordered.
-- One that only coalesces, or that is no longer ordered, keeps only first attempts in line, so a retry holds up nothing.
create or replace function rowcast.leave_line(ids text[]) returns void
language plpgsql set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    leaving record;
begin
    for leaving in
        select p.subscriber_id, array_agg(p.id) as ids, array_agg(distinct p.ordering_key) as keys
        from unnest(ids) given (id), lateral (select * from rowcast.pending_deliveries where id = given.id offset 0) p
        group by p.subscriber_id
        having (select not s.ordered from rowcast.subscribers s where s.id = p.subscriber_id)
    loop
        update rowcast.pending_deliveries set ordering_key = null where id = any (leaving.ids);
        perform rowcast.release_next_in_order(leaving.subscriber_id, leaving.keys);
    end loop;
end
$$;
