-- mark_name(tracking_id, column_name) -> name
-- The name of the statistics object that marks a column. Of all that can point at a column, only a statistics
-- object follows it through renames and restores without standing in the way of dropping or retyping it.
create or replace function rowcast.mark_name(tracking_id integer, column_name text) returns name
language sql stable set search_path = pg_catalog, pg_temp as $$
    select format('rowcast_%s_%s', tracking_id, left(encode(sha256(convert_to(column_name, 'UTF8')), 'hex'), 12))::name
$$;
