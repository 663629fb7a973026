-- cut_json(field, max_entries, max_characters, room, path) -> text
-- A field's value as JSON, with its arrays and strings cut at every depth. An array or object that would take the
-- event past 64 levels becomes "[truncated]". The result is null if it needs more than `room` bytes: giving up early
-- keeps a huge value from costing much more than a small one.
--
-- It calls itself with a path into the field, not with the member, as each level would otherwise hold its own copy.
-- A custom plan would copy the field too, so callers set plan_cache_mode to force_generic_plan.
create or replace function rowcast.cut_json(
    field jsonb, max_entries integer, max_characters integer, room integer default 32767, path text[] default '{}'
) returns text
language plpgsql immutable as $$
declare
    value jsonb := field #> path;
    kind constant text := jsonb_typeof(value);
    result text := '';
    members text[];
    member text;
begin
    if kind = 'string' then
        result := to_jsonb(rowcast.cut_text(value #>> '{}', max_characters));
    elsif kind not in ('array', 'object') or value in ('[]', '{}') then
        result := value;
    elsif cardinality(path) = 63 then
        result := '"[truncated]"';
    else
        if kind = 'array' then
            members := array(select generate_series(0, least(jsonb_array_length(value), max_entries) - 1));
        else
            members := array(select jsonb_object_keys(value) limit greatest(room, 1));
        end if;
        value := null;
        foreach member in array members loop
            result := result || ', ' || case kind when 'object' then to_jsonb(member)::text || ': ' else '' end
                || rowcast.cut_json(field, max_entries, max_characters, room - octet_length(result), path || member);
            exit when result is null;
        end loop;
        result := case kind when 'array' then '[' || substr(result, 3) || ']' else '{' || substr(result, 3) || '}' end;
    end if;
    return case when octet_length(result) <= room then result end;
end
$$;
