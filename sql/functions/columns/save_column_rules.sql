-- save_column_rules(tracking_id, rules) -> void
-- Makes or replaces rowcast.column_rules_<id>. The caller holds the lock on the tracking's row.
create or replace function rowcast.save_column_rules(tracking_id integer, rules rowcast.column_rules) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    execute format(
        'create or replace function rowcast.column_rules_%1$s() returns jsonb language sql stable as %2$L; '
        'revoke all on function rowcast.column_rules_%1$s() from public',
        tracking_id, rowcast.column_rules_source(rules));
end
$$;
