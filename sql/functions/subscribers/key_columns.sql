-- key_columns() -> jsonb
-- {resource: its table's key columns}, by which workers tell that an update changed a key, and what the old one was.
create or replace function rowcast.key_columns() returns jsonb
language sql stable set search_path = pg_catalog, pg_temp as $$
    select coalesce(jsonb_object_agg(resource, key), '{}') from rowcast.trackings where cardinality(key) > 0
$$;
