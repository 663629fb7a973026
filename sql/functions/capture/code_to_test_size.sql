-- code_to_test_size(row_name, columns) -> text
-- An expression that is true if those columns of a row are too large to convert to JSON in one piece. Converting can
-- take a hundred times a value's size in memory, so the limit is 1 MB.
create or replace function rowcast.code_to_test_size(row_name text, columns text[]) returns text
language sql immutable set search_path = pg_catalog, pg_temp as $$
    select coalesce(string_agg(format('rowcast.expanded_size(coalesce((%s).%s, null))', row_name, rowcast.quote_field(name)), ' + '), '0')
        || ' > 1048576'
    from unnest(columns) name
$$;
