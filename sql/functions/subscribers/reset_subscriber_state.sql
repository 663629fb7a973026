-- reset_subscriber_state() -> trigger
-- Makes a new subscriber's state, and clears what an edit has made obsolete: the failures and holds of one that
-- is resumed or gets a new destination, and the gap that an old rate limit left.
create or replace function rowcast.reset_subscriber_state() returns trigger
-- It runs at commit too, outside whatever function had the right to edit the subscriber.
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    if tg_op = 'INSERT' then
        insert into rowcast.subscriber_states (subscriber_id) values (new.id);
    elsif new.enabled and (
        not old.enabled or (new.url, new.connection, new.topic) is distinct from (old.url, old.connection, old.topic)
    ) then
        update rowcast.subscriber_states
        set failure_count = 0, failing_since = null, outage_events = '{}', probe_count = 0, is_probing = false,
            resume_at = '-infinity', next_start_at = '-infinity', reset_count = reset_count + 1
        where subscriber_id = new.id;
    elsif new.rate_limit is distinct from old.rate_limit then
        update rowcast.subscriber_states set next_start_at = '-infinity', reset_count = reset_count + 1
        where subscriber_id = new.id;
    end if;
    return null;
end
$$;
