-- follow_clock(expected, known_steps) -> (moment, steps)
-- Reads the database's clock. If it has stepped back, every stored wait moves back with it, so that none
-- lasts longer than was asked for. Of the workers that notice one step, only the first moves the waits.
--   expected     the time by the caller's monotonic clock, or null on its first call
--   known_steps  the `steps` that its last call gave
create or replace function rowcast.follow_clock(
    expected timestamptz, known_steps bigint, out moment timestamptz, out steps bigint
) language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    seen timestamptz;
    step interval;
begin
    select seen_at, step_count into seen, steps from rowcast.clock;
    moment := clock_timestamp();
    step := make_interval(secs =>
        extract(epoch from greatest(case when steps = known_steps then expected end, seen)) - extract(epoch from moment));
    if step <= interval '2 seconds' then
        -- The time is saved so that a step back is noticed even if it happens while no worker runs.
        update rowcast.clock set seen_at = moment where seen_at < moment - interval '10 seconds';
        return;
    end if;

    update rowcast.clock set seen_at = moment, step_count = steps + 1 where step_count = steps;
    if found then
        perform from rowcast.subscriber_states order by subscriber_id for no key update;
        update rowcast.subscriber_states
        set resume_at = resume_at - step, next_start_at = next_start_at - step, failing_since = failing_since - step
        where greatest(resume_at, next_start_at) > moment or failing_since is not null;
        update rowcast.pending_deliveries
        set next_attempt_at = next_attempt_at - step,
            created_at = least(created_at, moment),
            progress = coalesce(jsonb_set(progress, '{wait,until}', to_jsonb(
                rowcast.format_time((progress #>> '{wait,until}')::timestamptz - step))), progress)
        -- An ordered delivery that waits for an earlier one has no next_attempt_at, and will be due as of its
        -- creation.
        where coalesce(next_attempt_at, created_at) > moment;
        update rowcast.projections set retry_at = retry_at - step where retry_at > moment;
    end if;
    steps := steps + 1;
end
$$;
