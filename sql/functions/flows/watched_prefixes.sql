-- watched_prefixes(prefixes) -> setof text
-- A prefix stands for one kind of resource in one store. Gives those for which a run is waiting with `cancelOn`.
create or replace function rowcast.watched_prefixes(prefixes text[]) returns setof text
language plpgsql stable set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off as $$
begin
    return query select prefix from unnest(prefixes) prefix where starts_with((
        select p.progress #>> '{wait,watch}' from rowcast.pending_deliveries p
        where (p.progress #>> '{wait,watch}') collate "C" >= prefix
        order by (p.progress #>> '{wait,watch}') collate "C" limit 1), prefix);
end
$$;
