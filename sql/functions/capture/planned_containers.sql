-- planned_containers(relation) -> text[]
-- The columns that can take far more memory as JSON than as stored: all of variable length but text, bytea and numeric.
-- It is declared immutable for the same reason as planned_relation.
create or replace function rowcast.planned_containers(relation regclass) returns text[]
language sql immutable set search_path = pg_catalog, pg_temp as $$
    select array(
        select a.attname::text from pg_attribute a join pg_type t on t.oid = a.atttypid
        where a.attrelid = relation and a.attlen = -1 and a.attgenerated <> 'v'
          and t.typcategory not in ('S', 'N', 'I') and t.oid <> 'bytea'::regtype
        order by a.attnum)
$$;
