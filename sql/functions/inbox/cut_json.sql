-- cut_json(value, max_entries, max_characters, levels, room) -> text
-- The value as JSON, with arrays and strings cut, and "[truncated]" for whatever holds anything deeper than `levels`.
-- Null if that takes more than `room` bytes. Giving up early keeps a huge value from costing more than a small one.
create or replace function rowcast.cut_json(
    value jsonb, max_entries integer, max_characters integer, levels integer, room integer
) returns text
language plpgsql immutable as $$
declare
    kind text := jsonb_typeof(value);
    result text := '';
    label text;
    member jsonb;
begin
    if kind = 'string' then
        result := to_jsonb(rowcast.cut_text(value #>> '{}', max_characters));
    elsif kind not in ('array', 'object') or value in ('[]', '{}') then
        result := value;
    elsif levels = 0 then
        result := '"[truncated]"';
    elsif kind = 'array' then
        for n in 0 .. least(jsonb_array_length(value), max_entries) - 1 loop
            result := result || ', '
                || rowcast.cut_json(value -> n, max_entries, max_characters, levels - 1, room - octet_length(result));
            exit when result is null;
        end loop;
        result := '[' || substr(result, 3) || ']';
    else
        for label, member in select to_jsonb(f.key)::text, f.value from jsonb_each(cut_json.value) f loop
            result := result || ', ' || label || ': '
                || rowcast.cut_json(member, max_entries, max_characters, levels - 1, room - octet_length(result));
            exit when result is null;
        end loop;
        result := '{' || substr(result, 3) || '}';
    end if;
    return case when octet_length(result) <= room then result end;
end
$$;
