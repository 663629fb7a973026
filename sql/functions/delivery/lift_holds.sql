-- lift_holds(subscriber_ids) -> void
-- Ends a wait that an endpoint asked for, or brings its next probe forward, and tells the dispatchers.
create or replace function rowcast.lift_holds(subscriber_ids text[]) returns void
language plpgsql set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
begin
    with lifted as (
        update rowcast.subscriber_states set resume_at = '-infinity', reset_count = reset_count + 1
        where subscriber_id = any (subscriber_ids) and resume_at > now() returning subscriber_id
    )
    insert into rowcast.change_feed (kind, subscriber_id) select 'sending', subscriber_id from lifted;
end
$$;
