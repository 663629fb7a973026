-- stored_filter(filter) -> jsonb
-- A filter as tables keep it: an object filter as that object, an expression as a JSON string, and none as null.
-- A worker judges it later. This refuses only what is far past its limits, and might not even load.
create or replace function rowcast.stored_filter(filter text) returns jsonb
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    stored jsonb;
begin
    if length(filter) > 2000 then
        perform rowcast.refuse('filter', 'A filter is at most 1000 characters long');
    end if;
    begin
        stored := case when filter ~ '^\s*\{' then filter::jsonb when filter ~ '\S' then to_jsonb(filter) end;
    exception when data_exception then
        perform rowcast.refuse('filter', 'The filter starts like an object filter, but is not valid JSON');
    end;
    if stored @? 'strict $.**{65}' then
        perform rowcast.refuse('filter', 'A filter is at most 32 levels deep');
    end if;
    return stored;
end
$$;
