-- replication_faults(tracking_id, relation) -> rows of (fault, cure)
-- One row if logical replication writes to the table or a partition of it, and a trigger there does not fire for that.
-- If the inbox is replicated too, the events arrive from the publisher, and firing here would repeat them.
create or replace function rowcast.replication_faults(tracking_id integer, relation regclass)
returns table (fault text, cure text)
language sql stable rows 1 set search_path = pg_catalog, pg_temp as $$
    with tree (relid) as (select relation union select relid from pg_partition_tree(relation))
    select 'It is fed by logical replication, whose writes record nothing until its triggers are enabled for them',
           string_agg(format('alter table %s enable always trigger %I', relid, g.tgname), '; ' order by relid, g.tgname)
    from tree join pg_trigger g on g.tgrelid = relid and g.tgfoid = to_regproc('rowcast.capture_' || tracking_id)
    where g.tgenabled <> 'A'
      and exists (
          select from pg_subscription_rel
          where srrelid in (table tree union select a.relid from pg_partition_ancestors(relation) a))
      and not exists (select from pg_subscription_rel where srrelid = 'rowcast.inbox'::regclass)
    having count(*) > 0
$$;
