-- earlier_diffs(event_ids) -> text
-- A JSON list of rowcast.core.delivery.coalescing.Diff, oldest first. An event that is gone counts as a cut one.
create or replace function rowcast.earlier_diffs(event_ids text[]) returns text
language plpgsql stable strict set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_sort = off set jit = off set plan_cache_mode = force_generic_plan as $$
begin
    return (
        select coalesce(json_agg(json_build_array(
            coalesce(e.changed, '{}'), coalesce(e.previous, '{}'), coalesce(e.truncated, true))
            order by given.id collate "C"), '[]')
        from unnest(event_ids) given (id)
        -- merge_deliveries says why `between`.
        left join lateral (select * from rowcast.event_diffs where id between given.id and given.id order by id limit 1) e on true);
end
$$;
