-- watching_runs(keys) -> (watch, cancel_on, ids)
-- The runs that wait with `cancelOn` for these resources and have not been woken, grouped by what cancels them.
create or replace function rowcast.watching_runs(keys text[]) returns table (watch text, cancel_on jsonb, ids text[])
language plpgsql stable set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
begin
    return query
    select key, p.progress -> 'actions' -> coalesce(jsonb_array_length(p.progress -> 'finished'), 0) -> 'cancelOn',
           array_agg(p.id collate "default")
    from unnest(keys) key, lateral (
        select id, progress from rowcast.pending_deliveries
        where (progress #>> '{wait,watch}') collate "C" = key offset 0) p
    where not p.progress ? 'woken'
    group by 1, 2;
end
$$;
