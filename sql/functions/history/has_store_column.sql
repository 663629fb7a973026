-- has_store_column(tracking) -> boolean
-- Whether the table's own column names each row's store. Only then does every change of store show in the row's events.
create or replace function rowcast.has_store_column(tracking rowcast.trackings) returns boolean
language sql stable set search_path = pg_catalog, pg_temp as $$
    select tracking.store_column is not null and (rowcast.column_rules_of(tracking.id)).store_via is not true
$$;
