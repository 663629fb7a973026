-- lock_subscriber_states(delivery_ids) -> void
-- A dispatcher locks subscribers' states and then their deliveries. Anyone else who writes both calls this
-- first, so that the two can't deadlock.
create or replace function rowcast.lock_subscriber_states(delivery_ids text[]) returns void
language sql set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
    select from rowcast.subscriber_states
    where subscriber_id = any (array(
        select subscriber_id from rowcast.pending_deliveries where id = any ($1)
        union
        select subscriber_id from rowcast.finished_deliveries where id = any ($1)))
    order by subscriber_id for no key update
$$;
