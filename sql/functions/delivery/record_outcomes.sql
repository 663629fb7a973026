-- record_outcomes(subscriber_id, outcomes) -> void
-- Writes down a batch of attempts, and moves the deliveries that have ended out of the pending table.
--   outcomes  rowcast.core.delivery.attempts.AttemptRecord: a comma-separated list for each field of the successes,
--             and the other records whole under `others`
-- Recording a batch twice does no harm, and a failure never undoes a manual retry made meanwhile.
create or replace function rowcast.record_outcomes(subscriber_id text, outcomes json) returns void
language plpgsql set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
-- Each change names its rows by id and only then joins them, or the join may be planned as a walk of the queue.
set enable_seqscan = off set enable_bitmapscan = off set enable_nestloop = off set enable_mergejoin = off
set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    dead_letters text[];
    freed_keys text[];
    given record;
begin
    select * into given from json_to_record(outcomes) o (
        ids text, attempt text, started_at text, duration_ms text, response_status text, lag_ms text, others json);

    with outcome as (
        select o.id, 'delivered' as status, o.attempt::integer, to_timestamp(o.started_at::float8) as at,
               o.duration_ms::integer, o.response_status::integer, null as error, null as error_detail,
               null as response_body, null::float8 as due_in, o.lag_ms::float8
        from rows from (
            string_to_table(given.ids, ','), string_to_table(given.attempt, ','),
            string_to_table(given.started_at, ','), string_to_table(given.duration_ms, ','),
            string_to_table(given.response_status, ',', 'null'), string_to_table(given.lag_ms, ',')
        ) o (id, attempt, started_at, duration_ms, response_status, lag_ms)
        union all
        select id, status, attempt, to_timestamp(started_at), duration_ms, response_status, error, error_detail,
               response_body, due_in, null
        from json_to_recordset(given.others) o (
            id text, status text, attempt integer, started_at float8, duration_ms integer, response_status integer,
            error text, error_detail text, response_body text, due_in float8)
    ), paused as (
        -- A run that waits has not failed, and spends no attempt. One woken meanwhile goes on at once.
        update rowcast.pending_deliveries p
        set next_attempt_at = clock_timestamp()
            + make_interval(secs => case when p.progress ? 'woken' then 0 else o.due_in end)
        from outcome o where p.id = any (array(select id from outcome where status = 'waiting')) and p.id = o.id
    ), retried as (
        update rowcast.pending_deliveries p
        set attempt = o.attempt, next_attempt_at = clock_timestamp() + make_interval(secs => o.due_in),
            earlier_attempts = rowcast.attempts_so_far(p), last_attempt_at = o.at, duration_ms = o.duration_ms,
            response_status = o.response_status, error = o.error, error_detail = o.error_detail,
            response_body = o.response_body
        from outcome o
        where p.id = any (array(select id from outcome where status = 'pending'))
          and p.id = o.id and p.attempt = o.attempt - 1
        returning p.store_id
    ), ended as (
        delete from rowcast.pending_deliveries p using outcome o
        where p.id = any (array(select id from outcome where status in ('delivered', 'failed')))
          and p.id = o.id and (o.status = 'delivered' or p.attempt = o.attempt - 1)
        returning o.*, p.store_id, p.event_id, p.event_type, p.created_at, p.progress, p.ordering_key,
                  case when p.last_attempt_at is not null then rowcast.attempts_so_far(p) end as earlier_attempts
    ), finished as (
        insert into rowcast.finished_deliveries (
            id, subscriber_id, store_id, event_id, event_type, created_at, status, attempt, last_attempt_at,
            response_status, error, error_detail, duration_ms, response_body, earlier_attempts, progress)
        select id, $1, store_id, event_id, event_type, created_at, status, attempt, at,
               response_status, error, error_detail, duration_ms, response_body, earlier_attempts, progress
        from ended
    ), tally as (
        select store_id, count(*) filter (where status = 'delivered') as delivered,
               count(*) filter (where status <> 'delivered') as failed,
               count(*) filter (where status = 'failed') as dead,
               coalesce(sum(lag_ms), 0) as lag_sum, coalesce(max(lag_ms), 0) as lag_max
        from (select store_id, status, lag_ms from ended union all select store_id, 'pending', null from retried) t
        group by store_id
    ), activity as (
        insert into rowcast.delivery_activity as seen (
            subscriber_id, store_id, minute, delivered_count, failed_attempt_count, dead_letter_count,
            lag_ms_sum, lag_ms_max)
        select $1, store_id, date_trunc('minute', now()), delivered, failed, dead, lag_sum, lag_max from tally
        on conflict on constraint delivery_activity_pkey do update
        set delivered_count = seen.delivered_count + excluded.delivered_count,
            failed_attempt_count = seen.failed_attempt_count + excluded.failed_attempt_count,
            dead_letter_count = seen.dead_letter_count + excluded.dead_letter_count,
            lag_ms_sum = seen.lag_ms_sum + excluded.lag_ms_sum,
            lag_ms_max = greatest(seen.lag_ms_max, excluded.lag_ms_max)
    ), state as (
        update rowcast.subscriber_states s
        set delivered_count = s.delivered_count + total.delivered,
            failed_attempt_count = s.failed_attempt_count + total.failed,
            dead_letter_count = s.dead_letter_count + total.dead,
            last_delivery_at = latest.at, last_status = latest.response_status, last_error = latest.error
        from (select sum(delivered) as delivered, sum(failed) as failed, sum(dead) as dead from tally) total,
             (select * from outcome where status <> 'waiting' order by at desc limit 1) latest
        where s.subscriber_id = $1 and total.delivered is not null
    )
    select array_agg(id) filter (where status = 'failed'), array_agg(ordering_key) filter (where ordering_key is not null)
    into dead_letters, freed_keys from ended;

    if freed_keys is not null then
        perform rowcast.release_next_in_order($1, freed_keys);
    end if;
    if dead_letters is not null then
        perform rowcast.announce_dead_letters(dead_letters);
    end if;
end
$$;
