-- save_health(dispatcher_id, healths) -> void
-- Saves what a dispatcher has learnt of endpoints, except where a person has reset that since it last looked.
-- The caller has locked the subscribers' states.
--   healths  a JSON list of rowcast.core.delivery.slots.HealthReport
create or replace function rowcast.save_health(dispatcher_id bigint, healths json) returns void
language plpgsql set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
begin
    with saved as (
        update rowcast.subscriber_states s
        set failure_count = h.failure_count, failing_since = now() - make_interval(secs => h.failing_for),
            outage_events = h.outage_events, probe_count = h.probe_count, is_probing = r.is_probing,
            held_reason = case when h.resume_in > 0 then h.held_reason else s.held_reason end,
            -- Another dispatcher may just have saved a Retry-After that this one hasn't heard of.
            resume_at = greatest(
                case when s.held_reason = 'retry_after' then s.resume_at end,
                case when h.resume_in > 0 then clock_timestamp() + make_interval(secs => h.resume_in) end, '-infinity'),
            next_start_at = clock_timestamp() + make_interval(secs => h.next_start_in)
        from json_to_recordset(healths) r (subscriber_id text, reset_count bigint, is_probing boolean, health json),
             json_to_record(r.health) h (
                 failure_count integer, failing_for float8, outage_events text[], probe_count integer,
                 held_reason text, resume_in float8, next_start_in float8)
        where s.subscriber_id = r.subscriber_id and s.reset_count = r.reset_count
        returning s.subscriber_id, h.resume_in > 0 and s.slots - dispatcher_id::text <> '{}' as holds_others
    )
    insert into rowcast.change_feed (kind, subscriber_id) select 'sending', subscriber_id from saved where holds_others;
end
$$;
