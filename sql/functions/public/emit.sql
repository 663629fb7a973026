-- emit(type, data, resource_id, store) -> void
-- Records an event of the application's own, if the transaction commits.
create or replace function rowcast.emit(
    type text, data jsonb default '{}', resource_id text default null, store text default null
) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    perform rowcast.check_event_type(type);
    if length(resource_id) > 1000 then
        perform rowcast.refuse('resource_id', 'A resource id is at most 1000 characters long');
    end if;
    perform rowcast.append_event(coalesce(store, rowcast.current_store()), type, resource_id, coalesce(data, '{}'));
end
$$;
