-- report_progress(subscriber_id, lease, lease_seconds, outcomes, reset_count, health, in_backlog)
--     -> (subscriber, saved_health, resets, due_in)
-- A deliver job's regular call: it records outcomes, extends the lease, and learns of edits and what is due next.
-- The first call, with a null `reset_count`, takes the lease if it is free.
-- The lease is the fence: a job that has lost it writes nothing and gets no row.
--   health  rowcast.core.delivery.endpoint_health.SavedHealth, or null if unchanged. A reset since `reset_count` overrules it.
--   in_backlog  the job knows that more is due, which saves stepping over the index entries of all it has sent
create or replace function rowcast.report_progress(
    subscriber_id text, lease uuid, lease_seconds float8, outcomes json, reset_count bigint, health jsonb,
    in_backlog boolean
) returns table (subscriber text, saved_health text, resets bigint, due_in float8)
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    state rowcast.subscriber_states;
    settings rowcast.subscribers;
begin
    if $5 is null and not rowcast.is_restored() then
        update rowcast.subscriber_states s set lease = $2 where s.subscriber_id = (
            -- Waiting for a row that someone's open transaction holds would tie up a connection for each wake-up.
            select free.subscriber_id from rowcast.subscriber_states free
            where free.subscriber_id = $1 and free.leased_until < clock_timestamp() for no key update skip locked);
    end if;
    update rowcast.subscriber_states s set leased_until = clock_timestamp() + make_interval(secs => lease_seconds)
    where s.subscriber_id = $1 and s.lease = $2 returning * into state;
    if not found then
        return;
    end if;
    select * into settings from rowcast.subscribers s where s.id = $1;

    if outcomes is null and $5 is not null then
        perform set_config('synchronous_commit', 'off', true);
    else
        -- Even where the database's default is off: sending follows only a durable lease, and an ordered
        -- delivery only a durable record.
        perform set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'local'), true);
    end if;
    if outcomes is not null then
        perform rowcast.record_outcomes($1, outcomes);
    end if;
    if health is not null and state.reset_count = $5 then
        update rowcast.subscriber_states s
        set failure_count = h.failure_count, failing_since = to_timestamp(h.failing_since),
            outage_events = h.outage_events, probe_count = h.probe_count,
            resume_at = clock_timestamp() + make_interval(secs => h.resume_in)
        from jsonb_to_record(health)
            h (failure_count integer, failing_since float8, outage_events text[], probe_count integer, resume_in float8)
        where s.subscriber_id = $1 returning s.* into state;
    end if;

    return query select
        rowcast.subscriber_json(settings),
        json_build_object(
            'failure_count', state.failure_count, 'failing_since', extract(epoch from state.failing_since),
            'outage_events', state.outage_events, 'probe_count', state.probe_count,
            'resume_in', extract(epoch from greatest(state.resume_at, now()) - now()))::text,
        state.reset_count,
        case when in_backlog then 0 else extract(epoch from rowcast.next_due_at($1) - clock_timestamp())::float8 end;
end
$$;
