-- access_objects(level) -> rows of text
-- What a level opens, each as it is written between GRANT and TO.
create or replace function rowcast.access_objects(level text) returns setof text
language sql stable set search_path = pg_catalog, pg_temp as $$
    with names as (select r.name from rowcast.access_rules r where access_objects.level in (r.level, 'admin'))
    select format('select on %s', oid::regclass) from pg_class
    where relnamespace = 'rowcast'::regnamespace and relkind in ('r', 'v') and relname in (table names)
    union all
    select format('execute on function %s', oid::regprocedure) from pg_proc
    where pronamespace = 'rowcast'::regnamespace and proname in (table names)
    union all
    -- For the marks that `track` makes as its caller.
    select 'create on schema rowcast' where level = 'admin'
    union all
    select format('select (%I) on rowcast.access_levels', level)
$$;
