-- schema_tables(schema_name) -> rows of regclass
-- The tables that `track_schema` covers: not partitions, not an extension's, and not those untracked on purpose.
create or replace function rowcast.schema_tables(schema_name text) returns setof regclass
language sql stable set search_path = pg_catalog, pg_temp as $$
    select c.oid::regclass
    from pg_class c join pg_namespace n on n.oid = c.relnamespace
    where n.nspname = schema_name and c.relkind in ('r', 'p') and not c.relispartition
      and not exists (
          select from pg_depend d where d.classid = 'pg_class'::regclass and d.objid = c.oid and d.deptype = 'e')
      and not exists (
          select from rowcast.tracked_schemas s
          where s.schema_name = n.nspname and c.oid::regclass::text = any (s.left_out))
    order by c.relname
$$;
