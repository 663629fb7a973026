-- trigger_statements(tracking_id, relation) -> text[]
-- The statements that make or enable whichever of a tracking's triggers are missing.
create or replace function rowcast.trigger_statements(tracking_id integer, relation regclass) returns text[]
language sql stable set search_path = pg_catalog, pg_temp as $$
    select array(
        select rowcast.trigger_statement(tracking_id, relation, target, for_rows, disabled)
        from rowcast.missing_triggers(tracking_id, relation)
        -- Partitions get their row triggers from the table's.
        where disabled or not for_rows or target = relation)
$$;
