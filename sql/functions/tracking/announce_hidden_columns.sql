-- announce_hidden_columns(tracking, rules) -> void
-- Tells the caller of `track`, in notices, what is hidden although no option asked for it.
create or replace function rowcast.announce_hidden_columns(tracking rowcast.trackings, rules rowcast.column_rules) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    kept constant text[] := array(
        select name from unnest(rules.kept_excluded || rules.kept_redacted) name
        where name <> all (tracking.exclude || tracking.redact) and (name <> all (rules.include)) is not true);
begin
    if tracking.redacts_by_name and tracking.redact <> '{}' then
        raise notice 'Rowcast redacts these columns of %, going by their names: %',
            tracking.table_name, array_to_string(tracking.redact, ', ')
            using hint = 'An explicit redact list replaces this rule.';
    end if;
    if kept <> '{}' then
        raise notice 'Rowcast keeps these columns of % hidden, as they may hold the values of a hidden one: %',
            tracking.table_name, array_to_string(kept, ', ')
            using hint = 'To record one, name it in the option show.';
    end if;
    if tracking.key && (tracking.exclude || tracking.redact || kept) then
        raise notice 'Events of % have no resource id, as its key is excluded or redacted', tracking.table_name
            using hint = 'Name other columns with key => ''{...}''.';
    end if;
end
$$;
