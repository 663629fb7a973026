-- shorten_coalescing() -> trigger
-- Applies a shorter coalesce_ms, or none, to the updates that are already waiting.
create or replace function rowcast.shorten_coalescing() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
begin
    -- In the order in which a dispatcher locks them.
    perform from rowcast.subscriber_states where subscriber_id = new.id for no key update;
    update rowcast.pending_deliveries
    set next_attempt_at = least(next_attempt_at, created_at + coalesce(new.coalesce_ms, 0) * interval '1 ms')
    where subscriber_id = new.id and next_attempt_at > now() and can_merge;
    return null;
end
$$;
