-- attempts_so_far(delivery) -> jsonb
-- A pending delivery's attempts, oldest first, as `earlier_attempts` will hold them after the next one.
create or replace function rowcast.attempts_so_far(d rowcast.pending_deliveries) returns jsonb
language sql stable as $$
    select case when d.last_attempt_at is null then d.earlier_attempts
    else coalesce(d.earlier_attempts, '[]') || jsonb_build_object(
        'at', to_char(d.last_attempt_at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'),
        'responseStatus', d.response_status, 'error', d.error, 'durationMs', d.duration_ms) end
$$;
