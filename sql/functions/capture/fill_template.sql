-- fill_template(template, parts) -> text
-- The template with each {{name}} replaced by that member of `parts`, or by nothing if the member is null.
-- The template is split only once, so braces inside a part, such as in a column's name, stay as they are.
create or replace function rowcast.fill_template(template text, parts jsonb) returns text
language plpgsql immutable set search_path = pg_catalog, pg_temp as $$
declare
    -- Literal text and the names of parts alternate in this array.
    pieces text[] := regexp_split_to_array(template, '\{\{|\}\}');
begin
    for n in 2 .. cardinality(pieces) by 2 loop
        if not parts ? pieces[n] then
            raise exception 'The template names a part, %, that was not given', pieces[n];
        end if;
        pieces[n] := parts ->> pieces[n];
    end loop;
    return array_to_string(pieces, '');
end
$$;
