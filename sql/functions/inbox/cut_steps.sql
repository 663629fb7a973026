-- cut_steps(field) -> text[]
-- A field's value as JSON at each step of bounding: whole, cut, and cut further. A step that is larger than a whole
-- event may be null. Steps that would change nothing may be left out.
create or replace function rowcast.cut_steps(field jsonb) returns text[]
language plpgsql immutable as $$
declare
    whole text;
begin
    if field @? 'strict $.**{64}' then
        whole := rowcast.cut_json(field, 32767, 32767);
    else
        whole := rowcast.whole_json(field);
    end if;
    if octet_length(whole) <= 200 and strpos(whole, '[') = 0 then
        return array[whole];
    end if;
    return array[
        case when octet_length(whole) <= 32767 then whole end,
        rowcast.cut_json(field, 25, 1000),
        rowcast.cut_json(field, 5, 200)];
end
$$;
