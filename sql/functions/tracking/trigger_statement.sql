-- trigger_statement(tracking_id, relation, target, for_rows, disabled) -> text
-- SQL that makes or enables one trigger on `target`, which is the tracked table or a partition of it. Names start with
-- "!", as triggers fire in the order of their names, and differ between tables, so that one can be attached to another.
-- If the table's row trigger is set to fire for logical replication too, so is this one.
create or replace function rowcast.trigger_statement(
    tracking_id integer, relation regclass, target regclass, for_rows boolean, disabled boolean
) returns text
language sql stable set search_path = pg_catalog, pg_temp as $$
    select format(
        concat_ws('; ',
            case when disabled then null
                 when for_rows then 'create trigger %1$I after insert or update or delete on %2$s for each row execute function %3$s(%4$L)'
                 else 'create trigger %1$I after truncate on %2$s execute function %3$s(%4$L)' end,
            case when exists (
                     select from pg_trigger g
                     where g.tgrelid = relation and g.tgfoid = to_regproc(capture) and g.tgtype & 1 = 1 and g.tgenabled = 'A')
                 then 'alter table %2$s enable always trigger %1$I'
                 when disabled then 'alter table %2$s enable trigger %1$I' end),
        coalesce(
            (select min(g.tgname::text) from pg_trigger g
             where g.tgrelid = target and g.tgfoid = to_regproc(capture) and (g.tgtype & 1 = 1) = for_rows),
            '!rowcast_' || tracking_id || case when for_rows then '' else '_truncate' end),
        target, capture, (rowcast.column_rules_of(tracking_id)).trigger_argument)
    from concat('rowcast.capture_', tracking_id) capture
$$;
