-- key_in(fields, key) -> jsonb
-- A row's key in a form that is equal for equal keys, or null if the fields lack a part of it. A key of one column
-- is a string, as `resource_id` doesn't say whether it was a number.
create or replace function rowcast.key_in(fields jsonb, key text[]) returns jsonb
language plpgsql stable as $$
declare
    parts jsonb := '[]';
    name text;
begin
    if not fields ?& key then
        return null;
    elsif cardinality(key) = 1 then
        return to_jsonb(case jsonb_typeof(fields -> key[1]) when 'number' then trim_scale((fields ->> key[1])::numeric)::text
                        else fields ->> key[1] end);
    end if;
    foreach name in array key loop
        parts := parts || jsonb_build_array(fields -> name);
    end loop;
    return parts;
end
$$;
