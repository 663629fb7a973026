-- describe_type(type_id) -> jsonb
-- A type as rowcast.core.exposures.schemas.ColumnType decodes it. A domain is described as its base type.
create or replace function rowcast.describe_type(type_id oid) returns jsonb
language plpgsql stable strict set search_path = pg_catalog, pg_temp as $$
declare
    described pg_type;
begin
    select * into described from pg_type where oid = type_id;
    return case
        when described.typtype = 'd' then rowcast.describe_type(described.typbasetype)
        when described.typtype = 'e' then jsonb_build_object('name', 'enum', 'labels', array(
            select enumlabel from pg_enum where enumtypid = type_id order by enumsortorder))
        when described.typcategory = 'A' then jsonb_build_object('name', 'array', 'element', rowcast.describe_type(described.typelem))
        when described.typtype = 'c' then jsonb_build_object('name', 'composite', 'members', (
            select coalesce(jsonb_object_agg(attname, rowcast.describe_type(atttypid)), '{}') from pg_attribute
            where attrelid = described.typrelid and attnum > 0 and not attisdropped))
        when described.typnamespace = 'pg_catalog'::regnamespace then jsonb_build_object('name', described.typname)
        -- to_jsonb uses an extension's cast to json, which may give any value.
        when exists (select from pg_cast where castsource = type_id and casttarget = 'json'::regtype) then '{"name": "json"}'
        else '{"name": "text"}' end;
end
$$;
