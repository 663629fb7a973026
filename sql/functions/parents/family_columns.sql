-- family_columns(family) -> smallint[]
-- The numbers of a table's columns that refer to its parent, or that its children refer to.
create or replace function rowcast.family_columns(family rowcast.family) returns smallint[]
language sql immutable set search_path = pg_catalog, pg_temp as $$
    select array(
        select unnest(family.path[1].child_columns) union select unnest(parent_columns) from unnest(family.children) order by 1)
$$;
