-- row_triggers(tracking_id) -> rows of (relation, trigger_oid, is_foreign)
-- The row triggers that call a tracking's function, apart from those that partitions inherit. There are several if a
-- tool has copied one. A foreign trigger came in a dump of another database, where this id belongs to another table.
create or replace function rowcast.row_triggers(tracking_id integer)
returns table (relation regclass, trigger_oid oid, is_foreign boolean)
language plpgsql stable rows 1 set search_path = pg_catalog, pg_temp as $$
declare
    capture constant oid := to_regproc('rowcast.capture_' || tracking_id);
    argument constant text := (rowcast.column_rules_of(tracking_id)).trigger_argument;
begin
    return query
        select t.tgrelid::regclass, t.oid, (t.tgnargs > 0 and t.tgargs <> convert_to(argument, 'UTF8') || decode('00', 'hex')) is true
        from pg_depend d join pg_trigger t on t.oid = d.objid
        where d.refclassid = 'pg_proc'::regclass and d.refobjid = capture and d.classid = 'pg_trigger'::regclass
          and t.tgparentid = 0 and t.tgtype & 1 = 1;
end
$$;
