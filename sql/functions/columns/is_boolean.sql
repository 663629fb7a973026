-- is_boolean(relation, column_name) -> boolean
-- Whether the column is certainly a boolean. A catalog row that a recent transaction has replaced may be out of date.
create or replace function rowcast.is_boolean(relation regclass, column_name text) returns boolean
language sql stable set search_path = pg_catalog, pg_temp as $$
    select exists (
        select from pg_attribute a
        where a.attrelid = relation and a.attname = column_name::name and a.atttypid = 'boolean'::regtype
          and (a.xmax = 0 or age(a.xmax) > age(pg_snapshot_xmin(pg_current_snapshot())::xid)
               or current_setting('transaction_isolation') = 'read committed'))
$$;
