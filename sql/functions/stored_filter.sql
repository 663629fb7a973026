-- stored_filter(filter) -> jsonb
-- A filter as tables keep it: an object filter as that object, an expression as a JSON string, and none as null.
create or replace function rowcast.stored_filter(filter text) returns jsonb
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    return case when filter ~ '^\s*\{' then filter::jsonb when filter ~ '\S' then to_jsonb(filter) end;
exception when data_exception then
    perform rowcast.refuse('filter', 'The filter starts like an object filter, but is not valid JSON');
end
$$;
