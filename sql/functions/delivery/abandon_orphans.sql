-- abandon_orphans() -> integer
-- Gives up what deleted subscribers were still owed, a step at a time, and says how many deliveries that was.
create or replace function rowcast.abandon_orphans() returns integer
language plpgsql set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
begin
    return rowcast.abandon_deliveries(array(
        select p.id from rowcast.subscribers s,
        lateral (select id from rowcast.pending_deliveries where subscriber_id = s.id limit 2000) p
        where s.deleted_at is not null limit 2000), 'missing');
end
$$;
