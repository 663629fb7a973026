-- announce_dead_letters(ids) -> void
-- Records `delivery.failed` for these finished deliveries, where the store listens for it.
-- The failure of such an event records none, and the chain's depth is passed on, so that this can't loop.
create or replace function rowcast.announce_dead_letters(ids text[]) returns void
language plpgsql set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
    letter record;
begin
    for letter in
        select d.*, s.kind, s.home, (select depth from rowcast.event_log where id = d.event_id) as depth
        from rowcast.finished_deliveries d,
        lateral (
            select kind, case when kind = 'subscription' and store_id is null then rowcast.operators_store() else d.store_id end as home
            from rowcast.subscribers where id = d.subscriber_id and deleted_at is null offset 0) s
        where d.id = any (ids) and d.event_type <> 'delivery.failed' and d.merged_into is null
          and rowcast.listens_for(s.home, 'delivery.failed')
        order by d.id
    loop
        perform rowcast.set_actor('system:rowcast'), set_config('rowcast.depth', coalesce(letter.depth, 0)::text, true);
        perform rowcast.append_event(letter.home, 'delivery.failed', letter.id, jsonb_build_object(
            'id', letter.id,
            'subscriptionId', case when letter.kind = 'subscription' then letter.subscriber_id end,
            'flowId', case when letter.kind <> 'subscription' then letter.subscriber_id end,
            'eventId', letter.event_id, 'eventType', letter.event_type, 'attempt', letter.attempt,
            'responseStatus', letter.response_status, 'error', letter.error)
            || jsonb_strip_nulls(jsonb_build_object('storeId', nullif(letter.store_id, letter.home))));
    end loop;
end
$$;
