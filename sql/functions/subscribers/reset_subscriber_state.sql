-- reset_subscriber_state() -> trigger
-- Gives a new or re-enabled subscriber a clean bill of health, and a new URL a chance at full speed.
create or replace function rowcast.reset_subscriber_state() returns trigger
-- It runs at commit too, outside whatever function had the right to edit the subscriber.
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    insert into rowcast.subscriber_states (subscriber_id) values (new.id)
    on conflict (subscriber_id) do update
    set failure_count = 0, failing_since = null, outage_events = '{}', probe_count = 0, resume_at = '-infinity',
        reset_count = subscriber_states.reset_count + 1;
    return null;
end
$$;
