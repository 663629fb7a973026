-- seconds_to_next_claim(subscriber_id, max_wait_ms) -> float8
-- How long until the subscriber's next delivery has waited enough for its batch, or for updates to merge with.
-- Null if none waits.
create or replace function rowcast.seconds_to_next_claim(subscriber_id text, max_wait_ms integer) returns float8
language plpgsql set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
begin
    return (
        select extract(epoch from greatest(p.next_attempt_at, p.created_at + max_wait_ms * interval '1 ms') - now())
        from rowcast.pending_deliveries p
        where p.subscriber_id = $1 and p.next_attempt_at is not null and p.claimed_by is null
        order by p.next_attempt_at limit 1);
end
$$;
