-- start_of_value(value) -> jsonb
-- The beginning of a value that is too large to convert whole: at least as much as the first step of bounding keeps.
-- It is null for a type whose JSON can only be made whole, such as a composite, or a geometry with its cast.
create or replace function rowcast.start_of_value(value anyelement) returns jsonb
language plpgsql stable as $$
declare
    value_type constant regtype := pg_typeof(value);
    category constant "char" := (select typcategory from pg_type where oid = value_type);
    is_too_large boolean;
begin
    if value_type = 'jsonb'::regtype then
        -- This decompresses it once, and unlike to_jsonb builds no tree of its members.
        return value #> '{}';
    elsif value_type = 'bytea'::regtype then
        return to_jsonb(substring(value for 1000));
    elsif category = 'S' or value_type = 'json'::regtype then
        return to_jsonb(rowcast.cut_text(value::text, 1000));
    elsif category = 'A' then
        value := value[: array_lower(value, 1) + 24];
        execute 'select ' || rowcast.code_to_test_size('one', '{start}') || ' from (select $1 as start) one'
        into is_too_large using value;
        if not is_too_large then
            return to_jsonb(value);
        end if;
    elsif category not in ('C', 'R') and not exists (
        select from pg_cast where castsource = value_type and casttarget = 'json'::regtype
    ) then
        return to_jsonb(rowcast.cut_text(format('%s', value), 1000));
    end if;
    return null;
end
$$;
