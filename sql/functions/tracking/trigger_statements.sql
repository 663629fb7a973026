-- trigger_statements(tracking_id, relation) -> text[]
-- The statements that make or enable whichever of a tracking's triggers are missing. Names start with "!", as
-- triggers fire in the order of their names, and differ from table to table, so that one can be attached to another.
create or replace function rowcast.trigger_statements(tracking_id integer, relation regclass) returns text[]
language sql stable set search_path = pg_catalog, pg_temp as $$
    select array(
        select format(
            case when disabled then 'alter table %2$s enable trigger %1$I'
                 when for_rows then 'create trigger %I after insert or update or delete on %s for each row execute function %s(%L)'
                 else 'create trigger %I after truncate on %s execute function %s(%L)' end,
            coalesce(
                (select min(g.tgname::text) from pg_trigger g
                 where g.tgrelid = target and g.tgfoid = to_regproc('rowcast.capture_' || tracking_id)
                   and (g.tgtype & 1 = 1) = for_rows),
                '!rowcast_' || tracking_id || case when for_rows then '' else '_truncate' end),
            target, 'rowcast.capture_' || tracking_id, (rowcast.column_rules_of(tracking_id)).trigger_argument)
        from rowcast.missing_triggers(tracking_id, relation)
        -- Partitions get their row triggers from the table's.
        where disabled or not for_rows or target = relation)
$$;
