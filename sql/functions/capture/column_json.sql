-- column_json(source, names) -> (fields, as_text)
-- Those columns of a row as an object, converted one at a time. One that jsonb can't hold, such as a json value
-- with a NUL in it, or under SQL_ASCII any escape of a character past ASCII, becomes a string of its text, and is
-- listed in `as_text`.
create or replace function rowcast.column_json(source anyelement, names text[], out fields jsonb, out as_text text[])
language plpgsql as $$
declare
    name text;
    value jsonb;
begin
    fields := '{}';
    as_text := '{}';
    foreach name in array names loop
        begin
            execute format('select to_jsonb(($1).%I)', name) into value using source;
        exception when data_exception or program_limit_exceeded or feature_not_supported then
            execute format('select to_jsonb(($1).%I::text)', name) into value using source;
            as_text := as_text || name;
        end;
        fields := fields || jsonb_build_object(name, value);
    end loop;
end
$$;
