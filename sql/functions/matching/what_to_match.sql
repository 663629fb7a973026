-- what_to_match() -> (inbox, log)
-- Whether the matcher has new events or edits to take, and whether it has stretches of the log to go over again.
create or replace function rowcast.what_to_match(out inbox boolean, out log boolean)
language plpgsql stable set search_path = pg_catalog, pg_temp
-- An emptied inbox may still span many pages, which its index skips.
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
begin
    inbox := (select position from rowcast.inbox order by position limit 1) is not null
        or exists (select from rowcast.routing_changes);
    log := exists (select from rowcast.replays)
        or exists (select from rowcast.subscribers where enabled and missed_after is not null);
end
$$;
