-- stray_trigger_statements(relation) -> text[]
-- The statements that drop the table's copied and foreign triggers, for its owner to run.
create or replace function rowcast.stray_trigger_statements(relation regclass) returns text[]
language sql stable security definer set search_path = pg_catalog, pg_temp as $$
    select array(
        select format('drop trigger %I on %s', g.tgname, relation)
        from rowcast.triggers_on(relation) stray
        join pg_trigger g on g.tgrelid = relation and g.tgfoid = to_regproc('rowcast.capture_' || stray.tracking_id)
        where stray.origin <> 'own' and g.tgparentid = 0)
$$;
