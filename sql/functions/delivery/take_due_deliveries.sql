-- take_due_deliveries(subscriber_id, after_due_at, after_id, in_hand, batch_size) -> setof pending_deliveries
-- The next due deliveries for the job that holds the subscriber's lease, oldest first, other than those it has.
-- One that must wait for an earlier delivery is set aside until that ends, so that a long line is passed only once.
-- It comes back with a null `next_attempt_at`, for the caller to count and skip.
create or replace function rowcast.take_due_deliveries(
    subscriber_id text, after_due_at timestamptz, after_id text, in_hand text[], batch_size integer
) returns setof rowcast.pending_deliveries
-- With the default of 1,000 rows, the caller's look-ups of their events could be JIT-compiled on every call.
language plpgsql rows 1 set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off
set plan_cache_mode = force_generic_plan as $$
begin
    return query
    with due as (
        select p as delivery, p.ordering_key is not null and not p.out_of_order and p.event_id > (
                   select ahead.event_id from rowcast.pending_deliveries ahead
                   where ahead.subscriber_id = $1 and ahead.ordering_key = p.ordering_key
                   order by ahead.event_id limit 1) as blocked
        from rowcast.pending_deliveries p
        where p.subscriber_id = $1 and (p.next_attempt_at, p.id) > (after_due_at, after_id)
          and p.next_attempt_at <= now() and p.id not in (select unnest(in_hand))
        order by p.next_attempt_at, p.id limit batch_size
    ), set_aside as (
        update rowcast.pending_deliveries set next_attempt_at = null
        where id = any (array(select (delivery).id from due where blocked))
        returning *
    )
    select (delivery).* from due where not blocked union all select * from set_aside;
end
$$;
