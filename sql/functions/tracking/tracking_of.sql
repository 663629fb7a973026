-- tracking_of(relation) -> trackings
-- The table's tracking, or else one that was made under its name and has lost its trigger. Null if there is neither.
create or replace function rowcast.tracking_of(relation regclass) returns rowcast.trackings
language sql stable set search_path = pg_catalog, pg_temp as $$
    select t from rowcast.trackings t
    where t.id in (
            select substring(p.proname from '^capture_([0-9]+)$')::integer
            from pg_trigger g join pg_proc p on p.oid = g.tgfoid
            where g.tgrelid = relation and g.tgparentid = 0 and g.tgtype & 1 = 1
              and p.pronamespace = 'rowcast'::regnamespace)
       or case when t.table_name = relation::text then rowcast.tracked_relation(t.id) is null end
    order by rowcast.tracked_relation(t.id) nulls last
    limit 1
$$;
