-- tracked_relation(tracking_id) -> regclass
-- The table that holds the tracking's row trigger, or null if none does.
create or replace function rowcast.tracked_relation(tracking_id integer) returns regclass
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
declare
    capture constant oid := to_regproc('rowcast.capture_' || tracking_id);
begin
    return (
        select t.tgrelid
        from pg_depend d join pg_trigger t on t.oid = d.objid
        where d.refclassid = 'pg_proc'::regclass and d.refobjid = capture and d.classid = 'pg_trigger'::regclass
          and t.tgparentid = 0 and t.tgtype & 1 = 1
        order by t.oid limit 1);
end
$$;
