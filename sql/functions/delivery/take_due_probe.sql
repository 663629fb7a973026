-- take_due_probe(subscriber_id) -> setof pending_deliveries
-- One delivery to try a failing endpoint with: the fewest attempts, and a random one of those, so that
-- events which the endpoint always rejects can't hold up the rest. Both ends of the backlog are sampled.
create or replace function rowcast.take_due_probe(subscriber_id text) returns setof rowcast.pending_deliveries
language sql rows 1 set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
    select * from (
        select * from rowcast.take_due_deliveries($1, '-infinity', '', '{}', 1000) where next_attempt_at is not null
        union all
        (select * from rowcast.pending_deliveries p
         where p.subscriber_id = $1 and p.next_attempt_at <= now() and (p.ordering_key is null or p.out_of_order)
         order by p.next_attempt_at desc limit 1000)
    ) sample
    order by attempt, random() limit 1
$$;
