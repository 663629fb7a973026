-- track_schema(schema_name) -> rows of (table_name, resource)
-- Tracks all of a schema's tables, or none if one is refused. Those tracked already keep their options.
create or replace function rowcast.track_schema(schema_name text) returns table (table_name text, resource text)
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    statement text;
begin
    for table_name, statement in select * from rowcast.save_tracked_schema(schema_name) loop
        execute statement into resource;
        return next;
    end loop;
end
$$;
