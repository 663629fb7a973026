-- ripe_for_batches(subscriber_id, size, max_events, max_wait_ms) -> integer
-- How many deliveries to claim now, out of `size`: all once one has waited long enough, and until then whole batches.
-- The waiting is done here and not in a worker's memory, so it outlasts a crash, and all workers fill one batch.
create or replace function rowcast.ripe_for_batches(
    subscriber_id text, size integer, max_events integer, max_wait_ms integer
) returns integer
language plpgsql set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    most constant integer := greatest(size, max_events);
    waiting integer;
    is_overdue boolean;
begin
    -- Only a first attempt waits.
    select count(*), bool_or(
        created_at <= now() - max_wait_ms * interval '1 ms' or attempt > 0 or batch_limit is not null or out_of_order)
    into waiting, is_overdue
    from (select * from rowcast.pending_deliveries p
          where p.subscriber_id = $1 and p.next_attempt_at <= now()
            and (p.claimed_by is null or p.claimed_by <> all (array(select d.id from rowcast.dispatchers d)))
          order by p.next_attempt_at limit most) due;
    if is_overdue then
        return size;
    end if;

    -- Those that are set aside can share a batch with the one ahead of them.
    select waiting + count(*) filter (where merged_into is null) into waiting
    from (select merged_into from rowcast.pending_deliveries p
          where p.subscriber_id = $1 and p.next_attempt_at is null limit most) set_aside;
    return least(size, waiting - waiting % max_events);
end
$$;
