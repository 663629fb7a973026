-- mend_unreadable_events(positions) -> void
-- A database that is not UTF8 can hold bytes that have no Unicode form, and one such row would fail every read
-- of its batch. The row keeps its ASCII, gets "?" for the rest, and is marked as truncated.
create or replace function rowcast.mend_unreadable_events(positions bigint[]) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    event rowcast.inbox;
begin
    for event in select * from rowcast.inbox where position = any (positions) loop
        begin
            perform convert_to(event::text, 'UTF8');
        exception when character_not_in_repertoire or untranslatable_character then
            event := regexp_replace(event::text, '[^\x01-\x7f]', '?', 'g')::rowcast.inbox;
            update rowcast.inbox
            set resource_id = event.resource_id, actor = event.actor, actor_name = event.actor_name,
                data = event.data, changed = event.changed, previous = event.previous, table_name = event.table_name,
                number = event.number, display_name = event.display_name, bus_topic = event.bus_topic,
                store_id = case when store_id = event.store_id then store_id else 'unassigned' end, truncated = true
            where position = event.position;
        end;
    end loop;
end
$$;
