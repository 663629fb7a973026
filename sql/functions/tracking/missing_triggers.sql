-- missing_triggers(tracking_id, relation) -> rows of (target, for_rows, disabled)
-- Where the tracking's triggers are absent or don't fire: the row trigger and the TRUNCATE trigger, on the table
-- and on each of its partitions.
create or replace function rowcast.missing_triggers(tracking_id integer, relation regclass)
returns table (target regclass, for_rows boolean, disabled boolean)
language sql stable set search_path = pg_catalog, pg_temp as $$
    select c.oid::regclass, kind.for_rows, g.oid is not null
    from (select relation union select relid from pg_partition_tree(relation)) tree (relid)
    join pg_class c on c.oid = tree.relid and c.relkind in ('r', 'p')
    cross join (values (true), (false)) kind (for_rows)
    left join pg_trigger g on g.tgrelid = c.oid and g.tgfoid = to_regproc('rowcast.capture_' || tracking_id)
        and (g.tgtype & 1 = 1) = kind.for_rows
    where g.oid is null or g.tgenabled not in ('O', 'A')
    order by c.oid <> relation, c.oid, kind.for_rows desc
$$;
