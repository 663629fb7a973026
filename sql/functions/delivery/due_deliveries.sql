-- due_deliveries(subscriber_id, after_due_at, after_id, batch_size) -> (id, is_blocked)
-- Locks a subscriber's next due deliveries that no living dispatcher has claimed, oldest first.
--   is_blocked  an earlier delivery with the same ordering key must end first
create or replace function rowcast.due_deliveries(
    subscriber_id text, after_due_at timestamptz, after_id text, batch_size integer
) returns table (id text, is_blocked boolean)
-- With the default estimate of 1,000 rows, its callers' queries could be JIT-compiled on every call.
language plpgsql rows 1 set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off
set plan_cache_mode = force_generic_plan as $$
begin
    return query
    -- It looks for the one just ahead, as the front of a busy line is full of dead index entries.
    -- With `between`, no other index gives this order.
    select p.id, p.ordering_key is not null and not p.out_of_order and (
               select ahead.event_id from rowcast.pending_deliveries ahead
               where ahead.subscriber_id = $1 and ahead.ordering_key between p.ordering_key and p.ordering_key
                 and ahead.event_id < p.event_id
               order by ahead.ordering_key desc, ahead.event_id desc limit 1) is not null
    from rowcast.pending_deliveries p
    where p.subscriber_id = $1 and (p.next_attempt_at, p.id) > (after_due_at, after_id) and p.next_attempt_at <= now()
      and (p.claimed_by is null or p.claimed_by <> all (array(select d.id from rowcast.dispatchers d)))
    order by p.next_attempt_at, p.id limit batch_size
    for no key update of p skip locked;
end
$$;
