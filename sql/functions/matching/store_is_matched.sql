-- store_is_matched(store_id, last_position, moment) -> boolean
-- Whether all of a store's events that had committed by a moment are in the log.
--   last_position  last_inbox_position() at or after that moment
create or replace function rowcast.store_is_matched(store_id text, last_position bigint, moment timestamptz)
returns boolean language plpgsql stable set search_path = pg_catalog, pg_temp
-- An emptied inbox may still span many pages, which its index skips.
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
begin
    return coalesce((select position from rowcast.inbox order by position limit 1) > last_position, true)
        -- Another store's backlog is no reason to wait.
        or exists (select from rowcast.log_head where matched_until > moment and $1 <> all (lagging_stores));
end
$$;
