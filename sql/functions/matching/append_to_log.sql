-- append_to_log(positions, ids, aliases) -> void
-- Moves rows of the inbox into the log, under these ids. The caller holds match_lock.
--   aliases  [{position, id, alias, alias_of}]
create or replace function rowcast.append_to_log(positions bigint[], ids text[], aliases json)
returns void language plpgsql set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set enable_nestloop = off set enable_mergejoin = off
set jit = off set plan_cache_mode = force_generic_plan set work_mem = '32MB' as $$
begin
    with moved as (
        delete from rowcast.inbox where position = any (positions) returning *
    )
    insert into rowcast.event_log (
        id, transaction_id, occurred_at, store_id, type, resource, resource_id, actor, data, changed, previous,
        table_name, truncated, actor_name, number, display_name, bus_topic, receipt, depth, alias_of, aliased_type,
        context)
    select e.id, i.transaction_id, i.occurred_at, i.store_id, coalesce(e.alias, i.type), i.resource, i.resource_id,
           i.actor, i.data, i.changed, i.previous, i.table_name, i.truncated, i.actor_name, i.number,
           i.display_name, i.bus_topic, case when e.alias is null then i.receipt end, i.depth, e.alias_of,
           case when e.alias is not null then i.type end, i.context
    from (
        select *, null, null from unnest(positions, ids)
        union all
        select * from json_to_recordset(aliases) a ("position" bigint, id text, alias text, alias_of text)
    ) e ("position", id, alias, alias_of)
    join moved i using ("position");
end
$$;
