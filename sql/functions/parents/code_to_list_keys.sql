-- code_to_list_keys(family, row_name) -> text
-- An expression for the names under which a parent row's children look for it. Null if the table has no children.
create or replace function rowcast.code_to_list_keys(family rowcast.family, row_name text) returns text
language plpgsql stable as $$
begin
    return (select 'array[' || string_agg(rowcast.code_to_name_parent(l, row_name, false), ', ') || ']' from unnest(family.children) l);
end
$$;
