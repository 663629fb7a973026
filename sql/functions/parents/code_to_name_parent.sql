-- code_to_name_parent(link, row_name, is_child) -> text
-- An expression for the text that names a parent row in deleted_parents, from that row or from one of its children.
-- It gives null if the key holds a null, as such a key refers to nothing.
create or replace function rowcast.code_to_name_parent(link rowcast.parent_link, row_name text, is_child boolean) returns text
language plpgsql stable as $$
declare
    relation constant regclass := case when is_child then link.child else link.parent end;
begin
    return (
        select format('(%L || %s)', link.parent_tracking_id || ':' || array_to_string(link.parent_columns, ':'), string_agg(
            format('quote_literal(%s collate "C")', rowcast.code_to_print_column(row_name, relation, number)), ' || '','' || ' order by n))
        from unnest(case when is_child then link.child_columns else link.parent_columns end) with ordinality c (number, n));
end
$$;
