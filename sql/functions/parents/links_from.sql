-- links_from(tracking, relation) -> rows of parent_link
-- The foreign keys that include the table's store_via column. parent_tracking_id is null where the parent is not tracked.
create or replace function rowcast.links_from(tracking rowcast.trackings, relation regclass)
returns setof rowcast.parent_link
language plpgsql stable rows 1 set search_path = pg_catalog, pg_temp as $$
declare
    names constant text[] := rowcast.column_names(relation);
    number constant smallint := array_position(names, rowcast.store_column_now(tracking, relation, names));
begin
    return query
        select relation, k.child_columns, c.confrelid::regclass, k.parent_columns, k.operators, rowcast.tracking_id_on(c.confrelid)
        from pg_constraint c, lateral (
            select array_agg(child order by parent) as child_columns, array_agg(parent order by parent) as parent_columns,
                   array_agg(operator order by parent) as operators
            from unnest(c.conkey, c.confkey, c.conpfeqop) pair (child, parent, operator)) k
        where c.conrelid = relation and c.contype = 'f' and number = any (c.conkey)
          -- A key to a partitioned table has a copy for each partition.
          and not exists (select from pg_constraint whole where whole.oid = c.conparentid and whole.conrelid = relation)
        order by cardinality(c.conkey), c.conname;
end
$$;
