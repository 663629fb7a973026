-- list_tracked_tables() -> the rows of the view tracked_tables
-- A function, so that readers of the view need no privilege on what it calls.
create or replace function rowcast.list_tracked_tables() returns table (
    table_name text, relation regclass, resource text, key text[], key_is_primary boolean, exclude text[],
    redact text[], redacts_by_name boolean, ignore text[], store_column text, number_column text, name_column text,
    strict boolean, enabled boolean, tracked_at timestamptz
)
language sql stable security definer set search_path = pg_catalog, pg_temp as $$
    select coalesce(r::text, t.table_name), r, t.resource, t.key, t.key_is_primary, t.exclude,
           case when t.redacts_by_name and r is not null then (rowcast.layout_of(t, r)).redacted else t.redact end,
           t.redacts_by_name, t.ignore, t.store_column, t.number_column, t.name_column, t.strict,
           r is not null and not exists (select from rowcast.missing_triggers(t.id, r) where for_rows), t.tracked_at
    from rowcast.trackings t, rowcast.tracked_relation(t.id) r
    order by 1
$$;
