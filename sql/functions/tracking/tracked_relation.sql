-- tracked_relation(tracking_id) -> regclass
-- The table that holds the tracking's row trigger, or null if none does. If a tool has copied the trigger, it is the
-- table that was tracked. A restore changes OIDs, and it is then the one with the marks, or else the oldest trigger.
create or replace function rowcast.tracked_relation(tracking_id integer) returns regclass
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
declare
    capture constant oid := to_regproc('rowcast.capture_' || tracking_id);
    rules constant rowcast.column_rules := rowcast.column_rules_of(tracking_id);
begin
    -- The usual case needs no search through the triggers of every partition.
    if exists (
        select from pg_trigger t
        where t.tgrelid = rules.table_oid and t.tgfoid = capture and t.tgparentid = 0 and t.tgtype & 1 = 1
          and not rowcast.is_foreign_trigger(t.tgargs, rules)
    ) then
        return rules.table_oid;
    end if;
    return (
        select t.relation from rowcast.row_triggers(tracking_id) t
        where not t.is_foreign
        order by exists (
            select from pg_statistic_ext s
            where s.stxrelid = t.relation and s.stxnamespace = 'rowcast'::regnamespace
              and starts_with(s.stxname, format('rowcast_%s_', tracking_id))) desc, t.trigger_oid
        limit 1);
end
$$;
