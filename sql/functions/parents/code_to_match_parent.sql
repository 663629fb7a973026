-- code_to_match_parent(link, parent_name, child_name) -> text
-- The FROM and WHERE clauses that find a row's parent. They compare as the foreign key does, with its operators and
-- the parent's collation, so that the parent's index serves them.
create or replace function rowcast.code_to_match_parent(link rowcast.parent_link, parent_name text, child_name text) returns text
language plpgsql stable set quote_all_identifiers = off as $$
begin
    return format('from %s%s %s where %s',
        (select case relkind when 'p' then '' else 'only ' end from pg_class where oid = link.parent), link.parent, parent_name, (
        select string_agg(format('%s operator(%s.%s) %s%s%s',
            rowcast.code_to_name_column(parent_name, link.parent, parent), o.oprnamespace::regnamespace, o.oprname,
            rowcast.code_to_name_column(child_name, link.child, child),
            (select '::' || format_type(oid, -1) from pg_type where oid = o.oprright and typtype <> 'p'),
            (select ' collate ' || attcollation::regcollation::text from pg_attribute
             where attrelid = link.parent and attnum = parent and attcollation <> 0)), ' and ' order by parent)
        from unnest(link.parent_columns, link.child_columns, link.operators) pair (parent, child, operator),
             lateral (select * from pg_operator where oid = operator offset 0) o));
end
$$;
