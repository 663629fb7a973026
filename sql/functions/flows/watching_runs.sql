-- watching_runs(keys) -> (cancel_on, runs)
-- The runs that wait with `cancelOn` for these resources and have not been woken, grouped by what cancels them.
--   runs  {run id: watch key}
create or replace function rowcast.watching_runs(keys text[]) returns table (cancel_on jsonb, runs json)
language plpgsql stable set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off as $$
begin
    return query
    select p.progress -> 'actions' -> coalesce(jsonb_array_length(p.progress -> 'finished'), 0) -> 'cancelOn',
           json_object_agg(p.id, key)
    from unnest(keys) key, lateral (
        select id, progress from rowcast.pending_deliveries
        where (progress #>> '{wait,watch}') collate "C" = key offset 0) p
    where not p.progress ? 'woken'
    group by 1;
end
$$;
