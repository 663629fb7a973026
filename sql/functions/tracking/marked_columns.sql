-- marked_columns(tracking) -> text[]
-- The columns to follow through renames: those whose mix-up would let a secret out or misplace an event.
create or replace function rowcast.marked_columns(tracking rowcast.trackings) returns text[]
language sql immutable set search_path = pg_catalog, pg_temp as $$
    select array(
        select distinct name
        from unnest(tracking.exclude || tracking.redact || tracking.store_column
                    || case when not tracking.key_is_primary then tracking.key end) name
        where name is not null)
$$;
