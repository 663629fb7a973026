-- wake_runs(ids) -> (subscribers, locked)
-- Makes waiting runs due, so that each checks the log for an event that cancels it. Gives their subscribers.
-- The matcher calls this and must not wait, so runs that are locked are skipped, and returned in `locked`.
create or replace function rowcast.wake_runs(ids text[], out subscribers text[], out locked text[])
language plpgsql set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
begin
    with woken as (
        update rowcast.pending_deliveries
        set next_attempt_at = least(next_attempt_at, now()),
            progress = progress || jsonb_build_object('woken', true, 'version', (progress ->> 'version')::integer + 1)
        where id = any (array(
            select id from rowcast.pending_deliveries where id = any (ids) and progress ? 'wait' for update skip locked))
        returning id, subscriber_id
    )
    select array(select distinct subscriber_id from woken),
           array(select id from rowcast.pending_deliveries where id = any (ids) and progress ? 'wait'
                 except select id from woken)
    into subscribers, locked;
end
$$;
