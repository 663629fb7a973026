-- wake_runs(ids) -> text[]
-- Makes waiting runs due, so that they look in the log for what cancels them. Gives their subscribers.
-- The matcher calls this, so it gives up on a lock instead of waiting.
create or replace function rowcast.wake_runs(ids text[]) returns text[]
language plpgsql set search_path = pg_catalog, pg_temp set lock_timeout = '250ms'
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
    subscribers text[];
begin
    with woken as (
        update rowcast.pending_deliveries
        set next_attempt_at = least(next_attempt_at, now()),
            progress = progress || jsonb_build_object('woken', true, 'version', (progress ->> 'version')::integer + 1)
        where id = any (ids) and progress ? 'wait'
        returning subscriber_id
    )
    select array(select distinct subscriber_id from woken) into subscribers;
    return subscribers;
end
$$;
