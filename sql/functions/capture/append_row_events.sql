-- append_row_events(resource, relation, events) -> bigint
-- Adds a table's events to the inbox, and returns the position of the last.
create or replace function rowcast.append_row_events(resource text, relation regclass, events rowcast.row_event[])
returns bigint
language plpgsql as $$
declare
    event rowcast.row_event;
    last_position bigint;
begin
    foreach event in array events loop
        insert into rowcast.inbox as i (
            store_id, type, resource, resource_id, actor, actor_name, depth, data, previous, changed,
            table_name, truncated, number, display_name, fault, context)
        values (
            event.store_id, resource || '.' || event.verb, resource, event.resource_id,
            rowcast.current_actor(), rowcast.current_actor_name(), rowcast.current_depth(),
            event.data, event.previous, event.changed,
            relation::text, event.truncated, event.number, event.display_name, event.fault,
            rowcast.current_context())
        returning i.position into last_position;
    end loop;
    if current_setting('rowcast.appending', true) is distinct from 'on' then
        perform rowcast.ring(), set_config('rowcast.appending', 'on', true);
    end if;
    return last_position;
end
$$;
