-- lacks_noted_column(tracking_id, relation, names) -> boolean
-- Whether a column that was hidden after `track`, and noted on another table or before a restore, is missing from
-- this table under every name that was noted for it. `names` is what column_names gives.
create or replace function rowcast.lacks_noted_column(tracking_id integer, relation regclass, names text[]) returns boolean
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
begin
    return exists (
        select from rowcast.later_secrets s
        where s.tracking_id = lacks_noted_column.tracking_id and s.table_oid <> relation and s.column_number > 0
          and s.reason in ('derived', 'secret_name')
        group by s.table_oid, s.column_number
        having not array_agg(s.column_name) && (names || array(
            select here.column_name from rowcast.later_secrets here
            where here.tracking_id = lacks_noted_column.tracking_id and here.table_oid = relation)));
end
$$;
