-- history(resource, resource_id, store) -> rows of rowcast.events
-- One resource's events, oldest first, without aliases. It is here because it needs the view to exist.
create or replace function rowcast.history(resource text, resource_id text, store text default null)
returns setof rowcast.events
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
begin
    resource_id := rowcast.recorded_id(resource, resource_id);
    store := coalesce(store, rowcast.current_store());
    return query
        select * from rowcast.events e
        where e.store_id = store and e.resource = resource and left(e.resource_id, 200) = left(resource_id, 200)
          and e.resource_id = resource_id and e.alias_of is null and e.bus_topic is null
        order by e.id;
end
$$;
