-- scan_inbox(firsts, lasts, row_limit) -> (store_id, positions, row_keys, earlier_row_keys)
-- What the inbox holds within some ranges of positions, oldest first, grouped by store. It reads no row data.
--   earlier_row_keys  for each update that changed a key: its position, and the row key that its row had before
create or replace function rowcast.scan_inbox(firsts bigint[], lasts bigint[], row_limit integer)
returns table (store_id text, positions bigint[], row_keys bigint[], earlier_row_keys bigint[])
language plpgsql stable set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan
set work_mem = '32MB' as $$
begin
    return query
    select rowcast.as_unicode(i.store_id) collate "default", array_agg(i.position order by i.position), array_agg(i.row_key order by i.position),
           array_agg(array[i.position, i.earlier_row_key]) filter (where i.earlier_row_key is not null)
    from (
        select e.* from unnest(firsts, lasts) r (first, last), lateral (
            select e.position, e.store_id,
                   rowcast.row_key(e.table_name, e.resource_id, e.type like '%.truncated') as row_key,
                   case when e.changed <> '{}' and e.changed && array(select distinct unnest(t.key) from rowcast.trackings t)
                        then rowcast.row_key(e.table_name, rowcast.earlier_resource_id(e), false) end as earlier_row_key
            from rowcast.inbox e where e.position between r.first and r.last order by e.position) e
        limit row_limit) i
    group by i.store_id;
end
$$;
