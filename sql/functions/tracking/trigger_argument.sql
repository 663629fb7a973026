-- trigger_argument(table_name) -> text
-- What a table's triggers pass to their function. It is a hash, because tools that copy a trigger to another table
-- replace the table's name throughout its definition.
create or replace function rowcast.trigger_argument(table_name text) returns text
language sql stable set search_path = pg_catalog, pg_temp as $$
    select left(encode(sha256(convert_to(table_name, 'UTF8')), 'hex'), 12)
$$;
