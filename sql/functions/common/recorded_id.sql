-- recorded_id(resource, resource_id) -> text
-- A resource id as events spell it. A composite key is a JSON array, which people type with any spacing.
create or replace function rowcast.recorded_id(resource text, resource_id text) returns text
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
begin
    if not starts_with(resource_id, '[') then
        return resource_id;
    end if;
    if coalesce(
        (select bool_or(cardinality(t.key) > 1) from rowcast.trackings t where t.resource = recorded_id.resource),
        -- A table that is no longer tracked may still have events.
        exists (
            select from rowcast.stores s, lateral (
                select from rowcast.event_log e
                where e.store_id = s.id and e.resource = recorded_id.resource and e.table_name is not null
                  and left(e.resource_id, 200) = left(recorded_id.resource_id::jsonb::text, 200) limit 1) e)
    ) then
        return resource_id::jsonb::text;
    end if;
    return resource_id;
exception when data_exception or program_limit_exceeded or feature_not_supported then
    return resource_id;
end
$$;
