-- lacks_noted_column(tracking_id, rules, relation, names) -> boolean
-- Whether a column that was hidden after `track`, and noted on another table or before a restore, is missing from
-- this table under every name that was noted for it. `names` is what column_names gives.
create or replace function rowcast.lacks_noted_column(
    tracking_id integer, rules rowcast.column_rules, relation regclass, names text[]
) returns boolean
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
begin
    return exists (
        with notes as (select * from rowcast.notes_of(lacks_noted_column.tracking_id, rules))
        select from notes s
        where s.table_oid <> relation and s.column_number > 0 and s.reason in ('derived', 'secret_name')
        group by s.table_oid, s.column_number
        having not array_agg(s.column_name) && (names || array(select column_name from notes where table_oid = relation)));
end
$$;
