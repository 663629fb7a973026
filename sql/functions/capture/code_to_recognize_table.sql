-- code_to_recognize_table(tracking, target) -> text
-- Part of a trigger function: a condition that is true if the trigger fired on the tracked table or a partition of it.
create or replace function rowcast.code_to_recognize_table(tracking rowcast.trackings, target regclass) returns text
language sql stable set search_path = pg_catalog, pg_temp as $generator$
    select format('rowcast.planned_relation(%s)', tracking.id)
        || case when relkind = 'p' then ' in (tg_relid, pg_partition_root(tg_relid))' else ' = tg_relid' end
    from pg_class where oid = target
$generator$;
