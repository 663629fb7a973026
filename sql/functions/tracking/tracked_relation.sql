-- tracked_relation(tracking_id) -> regclass
-- The table that holds the tracking's row trigger, or null if none does. If a tool has copied the trigger, it is the
-- table with the marks, or else the one that was tracked, or else, after a restore, the one whose trigger is oldest.
create or replace function rowcast.tracked_relation(tracking_id integer) returns regclass
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
begin
    return (
        select t.relation from rowcast.row_triggers(tracking_id) t
        where not t.is_foreign
        order by exists (
            select from pg_statistic_ext s
            where s.stxrelid = t.relation and s.stxnamespace = 'rowcast'::regnamespace
              and starts_with(s.stxname, format('rowcast_%s_', tracking_id))) desc,
            t.relation = (rowcast.column_rules_of(tracking_id)).table_oid desc, t.trigger_oid
        limit 1);
end
$$;
