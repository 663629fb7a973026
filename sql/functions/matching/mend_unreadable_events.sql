-- mend_unreadable_events(positions) -> void
-- Rewrites inbox rows that `as_unicode` would change, and marks them as truncated.
create or replace function rowcast.mend_unreadable_events(positions bigint[]) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    event rowcast.inbox;
begin
    for event in select * from rowcast.inbox where position = any (positions) loop
        if rowcast.as_unicode(event::text) <> event::text then
            event := rowcast.as_unicode(event::text)::rowcast.inbox;
            update rowcast.inbox
            set resource_id = event.resource_id, actor = event.actor, actor_name = event.actor_name,
                data = event.data, changed = event.changed, previous = event.previous, table_name = event.table_name,
                number = event.number, display_name = event.display_name, bus_topic = event.bus_topic,
                context = event.context,
                store_id = case when store_id = event.store_id then store_id else 'unassigned' end, truncated = true
            where position = event.position;
        end if;
    end loop;
end
$$;
