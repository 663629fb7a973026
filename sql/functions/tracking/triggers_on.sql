-- triggers_on(relation) -> rows of (tracking_id, origin)
-- The trackings whose row triggers are on a table. `origin` is own, copied (from another table of this database)
-- or foreign (see row_triggers).
create or replace function rowcast.triggers_on(relation regclass) returns table (tracking_id integer, origin text)
language sql stable rows 1 set search_path = pg_catalog, pg_temp as $$
    select distinct id, case when t.is_foreign then 'foreign' when rowcast.tracked_relation(id) = t.relation then 'own' else 'copied' end
    from pg_trigger g join pg_proc p on p.oid = g.tgfoid,
         cast(substring(p.proname from '^capture_([0-9]+)$') as integer) id, rowcast.row_triggers(id) t
    where g.tgrelid = triggers_on.relation and p.pronamespace = 'rowcast'::regnamespace and t.trigger_oid = g.oid
$$;
