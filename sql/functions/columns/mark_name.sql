-- mark_name(tracking_id, column_name) -> name
-- The name of the statistics object that marks a column. A mark lets Rowcast find the column after a rename or a
-- restore. A view or a trigger could do that too, but would keep the column from being dropped or retyped.
create or replace function rowcast.mark_name(tracking_id integer, column_name text) returns name
language sql stable set search_path = pg_catalog, pg_temp as $$
    select format('rowcast_%s_%s', tracking_id, left(encode(sha256(convert_to(column_name, 'UTF8')), 'hex'), 12))::name
$$;
