-- row_triggers(tracking_id) -> rows of (relation, trigger_oid, is_foreign)
-- The row triggers that call a tracking's function, apart from those that partitions inherit. There are several if a
-- tool has copied one.
create or replace function rowcast.row_triggers(tracking_id integer)
returns table (relation regclass, trigger_oid oid, is_foreign boolean)
language plpgsql stable rows 1 set search_path = pg_catalog, pg_temp as $$
declare
    capture constant oid := to_regproc('rowcast.capture_' || tracking_id);
    rules constant rowcast.column_rules := rowcast.column_rules_of(tracking_id);
    -- As a join, this is planned with a scan for each trigger while the catalogs' statistics are out of date.
    triggers constant oid[] := array(
        select objid from pg_depend
        where refclassid = 'pg_proc'::regclass and refobjid = capture and classid = 'pg_trigger'::regclass);
begin
    return query
        select t.tgrelid::regclass, t.oid, rowcast.is_foreign_trigger(t.tgargs, rules)
        from pg_trigger t where t.oid = any (triggers) and t.tgparentid = 0 and t.tgtype & 1 = 1;
end
$$;
