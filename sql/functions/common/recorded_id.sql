-- recorded_id(resource, resource_id) -> text
-- A resource id as events spell it. A composite key is a JSON array, which people type with any spacing.
create or replace function rowcast.recorded_id(resource text, resource_id text) returns text
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
begin
    if starts_with(resource_id, '[') and exists (
        select from rowcast.trackings t where t.resource = recorded_id.resource and cardinality(t.key) > 1
    ) then
        return resource_id::jsonb::text;
    end if;
    return resource_id;
exception when data_exception or program_limit_exceeded or feature_not_supported then
    return resource_id;
end
$$;
