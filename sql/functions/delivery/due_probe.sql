-- due_probe(subscriber_id) -> (id, is_blocked)
-- One delivery to try a failing endpoint with, after those that turned out to be blocked. It has the fewest
-- attempts, and is a random one of those, so that events which the endpoint always rejects can't hold up the
-- rest. Both ends of the backlog are sampled.
create or replace function rowcast.due_probe(subscriber_id text) returns table (id text, is_blocked boolean)
language plpgsql rows 1 set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
begin
    return query
    with sample as (
        select * from rowcast.due_deliveries($1, '-infinity', '', 100)
        union all
        (select p.id, false from rowcast.pending_deliveries p
         where p.subscriber_id = $1 and p.next_attempt_at <= now() and (p.ordering_key is null or p.out_of_order)
           and p.claimed_by is null
         order by p.next_attempt_at desc limit 100)
    )
    select * from sample s where s.is_blocked
    union all
    (select * from sample s where not s.is_blocked
     order by (select p.attempt from rowcast.pending_deliveries p where p.id = s.id), random() limit 1);
end
$$;
