-- merge_deliveries(ids) -> text
-- Makes the last of a resource's updates stand for them all, and gives its id. The others leave their line.
create or replace function rowcast.merge_deliveries(ids text[]) returns text
language plpgsql set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off
set plan_cache_mode = force_generic_plan as $$
declare
    last_id constant text := ids[cardinality(ids)];
    earlier_ids constant text[] := ids[:cardinality(ids) - 1];
    event_ids text[];
begin
    if earlier_ids = '{}' then
        return last_id;
    end if;
    with merged as (
        update rowcast.pending_deliveries
        set merged_into = last_id, can_merge = false, next_attempt_at = null, ordering_key = null, claimed_by = null
        where id = any (earlier_ids) returning event_id
    ), events as (
        select e.* from merged,
        -- Only the primary key gives this order. With `=`, the planner may walk any index that holds the id.
        lateral (select id, changed, truncated from rowcast.event_diffs
                 where id between merged.event_id and merged.event_id order by id limit 1) e
    )
    select array(
        select min(id) from events, unnest(changed) field group by field
        union
        select min(id) from events where truncated having count(*) > 0)
    into event_ids;

    update rowcast.pending_deliveries set merged_ids = earlier_ids, merged_event_ids = event_ids where id = last_id;
    return last_id;
end
$$;
