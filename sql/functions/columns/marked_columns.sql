-- marked_columns(tracking) -> text[]
-- The columns to follow through renames. Mistaking one of them for another would reveal a secret or misplace an event.
create or replace function rowcast.marked_columns(tracking rowcast.trackings) returns text[]
language sql stable set search_path = pg_catalog, pg_temp as $$
    select array(
        select distinct name
        from rowcast.column_rules_of(tracking.id) rules,
             unnest(tracking.exclude || tracking.redact || rules.kept_excluded || rules.kept_redacted || rules.include
                    || tracking.store_column || case when not tracking.key_is_primary then tracking.key end) name
        where name is not null)
$$;
