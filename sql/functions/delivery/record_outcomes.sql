-- record_outcomes(dispatcher_id, reports, outcomes, returned_ids) -> void
-- Writes down attempts for many subscribers at once, and moves the deliveries that have ended out of the pending table.
-- Recording them twice does no harm, and a failure never undoes a manual retry made meanwhile.
--   dispatcher_id  null for a test ping, which no dispatcher sends
--   reports        a JSON list of rowcast.core.delivery.slots.SubscriberReport, one for each subscriber concerned
--   outcomes       rowcast.core.delivery.attempts.AttemptRecord: a comma-separated list for each field of the
--                  successes, and the other records whole under `others`
--   returned_ids   claimed deliveries that the dispatcher gives back without an attempt
create or replace function rowcast.record_outcomes(dispatcher_id bigint, reports json, outcomes json, returned_ids text[])
returns void language plpgsql set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
-- Each change names its rows by id and only then joins them, or the join may be planned as a walk of the queue.
set enable_seqscan = off set enable_bitmapscan = off set enable_nestloop = off set enable_mergejoin = off
set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    subscriber_ids text[] := array(select subscriber_id from json_to_recordset(reports) r (subscriber_id text));
    dead_letters text[];
    retried_in_line text[];
    with_merged text[];
    freed json;
    given record;
begin
    if dispatcher_id is not null then
        perform rowcast.renew_lease(dispatcher_id);
    end if;
    perform from rowcast.subscriber_states where subscriber_id = any (subscriber_ids)
    order by subscriber_id for no key update;
    select * into given from json_to_record(outcomes) o (
        ids text, attempt text, started_at text, duration_ms text, response_status text, lag_ms text, others json);

    with outcome as (
        select o.id, 'delivered' as status, o.attempt::integer, to_timestamp(o.started_at::float8) as at,
               o.duration_ms::integer, o.response_status::integer, null as error, null as error_detail,
               null as response_body, null::float8 as due_in, o.lag_ms::float8, null::integer as batch_limit
        from rows from (
            string_to_table(given.ids, ','), string_to_table(given.attempt, ','),
            string_to_table(given.started_at, ','), string_to_table(given.duration_ms, ','),
            string_to_table(given.response_status, ',', 'null'), string_to_table(given.lag_ms, ',')
        ) o (id, attempt, started_at, duration_ms, response_status, lag_ms)
        union all
        select id, status, attempt, to_timestamp(started_at), duration_ms, response_status, error, error_detail,
               response_body, due_in, null, batch_limit
        from json_to_recordset(given.others) o (
            id text, status text, attempt integer, started_at float8, duration_ms integer, response_status integer,
            error text, error_detail text, response_body text, due_in float8, batch_limit integer)
    ), waiting as (
        -- A delivery that waits has not failed, and spends no attempt. A run that was woken meanwhile goes on at once.
        update rowcast.pending_deliveries p
        set next_attempt_at = clock_timestamp()
                + make_interval(secs => case when p.progress ? 'woken' then 0 else o.due_in end),
            batch_limit = coalesce(o.batch_limit, p.batch_limit)
        from outcome o where p.id = any (array(select id from outcome where status = 'waiting')) and p.id = o.id
    ), retried as (
        update rowcast.pending_deliveries p
        set attempt = o.attempt, next_attempt_at = clock_timestamp() + make_interval(secs => o.due_in),
            earlier_attempts = rowcast.attempts_so_far(p), last_attempt_at = o.at, duration_ms = o.duration_ms,
            response_status = o.response_status, error = o.error, error_detail = o.error_detail,
            response_body = o.response_body, claimed_by = null
        from outcome o
        where p.id = any (array(select id from outcome where status = 'pending'))
          and p.id = o.id and p.attempt = o.attempt - 1
        returning p.id, p.subscriber_id, p.store_id, p.ordering_key
    ), ended as (
        delete from rowcast.pending_deliveries p using outcome o
        where p.id = any (array(select id from outcome where status in ('delivered', 'failed')))
          and p.id = o.id and (o.status = 'delivered' or p.attempt = o.attempt - 1)
        returning o.*, p.subscriber_id, p.store_id, p.event_id, p.event_type, p.created_at, p.progress, p.ordering_key,
                  p.merged_ids, p.merged_event_ids,
                  case when p.last_attempt_at is not null then rowcast.attempts_so_far(p) end as earlier_attempts
    ), finished as (
        insert into rowcast.finished_deliveries (
            id, subscriber_id, store_id, event_id, event_type, created_at, status, attempt, last_attempt_at,
            response_status, error, error_detail, duration_ms, response_body, earlier_attempts, progress,
            merged_ids, merged_event_ids)
        select id, subscriber_id, store_id, event_id, event_type, created_at, status, attempt, at,
               response_status, error, error_detail, duration_ms, response_body, earlier_attempts, progress,
               merged_ids, merged_event_ids
        from ended
    ), tally as (
        select subscriber_id, store_id, count(*) filter (where status = 'delivered') as delivered,
               count(*) filter (where status <> 'delivered') as failed,
               count(*) filter (where status = 'failed') as dead,
               coalesce(sum(lag_ms), 0) as lag_sum, coalesce(max(lag_ms), 0) as lag_max
        from (select subscriber_id, store_id, status, lag_ms from ended
              union all select subscriber_id, store_id, 'pending', null from retried) t
        group by subscriber_id, store_id
    ), activity as (
        insert into rowcast.delivery_activity as seen (
            subscriber_id, store_id, minute, delivered_count, failed_attempt_count, dead_letter_count,
            lag_ms_sum, lag_ms_max)
        select subscriber_id, store_id, date_trunc('minute', now()), delivered, failed, dead, lag_sum, lag_max from tally
        on conflict on constraint delivery_activity_pkey do update
        set delivered_count = seen.delivered_count + excluded.delivered_count,
            failed_attempt_count = seen.failed_attempt_count + excluded.failed_attempt_count,
            dead_letter_count = seen.dead_letter_count + excluded.dead_letter_count,
            lag_ms_sum = seen.lag_ms_sum + excluded.lag_ms_sum,
            lag_ms_max = greatest(seen.lag_ms_max, excluded.lag_ms_max)
    ), state as (
        update rowcast.subscriber_states s
        set delivered_count = s.delivered_count + coalesce(total.delivered, 0),
            failed_attempt_count = s.failed_attempt_count + coalesce(total.failed, 0),
            dead_letter_count = s.dead_letter_count + coalesce(total.dead, 0),
            last_delivery_at = case when total.failed is null then s.last_delivery_at else to_timestamp(r.last_at) end,
            last_status = case when total.failed is null then s.last_status else r.last_status end,
            last_error = case when total.failed is null then s.last_error else r.last_error end,
            slots = case when r.is_leaving then s.slots - dispatcher_id::text else s.slots end
        from json_to_recordset(reports)
            r (subscriber_id text, last_at float8, last_status integer, last_error text, is_leaving boolean)
        left join (
            select subscriber_id, sum(delivered)::bigint as delivered, sum(failed)::bigint as failed,
                   sum(dead)::bigint as dead
            from tally group by subscriber_id) total on total.subscriber_id = r.subscriber_id
        where s.subscriber_id = any (subscriber_ids) and s.subscriber_id = r.subscriber_id
    )
    select array(select id from ended where status = 'failed'),
           array(select id from retried where ordering_key is not null),
           array(select id from ended where merged_ids is not null),
           (select json_agg(keys) from (
                select subscriber_id, array_agg(distinct ordering_key) as ordering_keys from ended
                where ordering_key is not null group by subscriber_id) keys)
    into dead_letters, retried_in_line, with_merged, freed;

    -- Whatever is still pending after its attempt is free for any dispatcher to claim again.
    returned_ids := returned_ids || array(select id from json_to_recordset(given.others) o (id text));
    if returned_ids <> '{}' then
        update rowcast.pending_deliveries set claimed_by = null where id = any (returned_ids) and claimed_by = dispatcher_id;
    end if;
    if with_merged <> '{}' then
        perform rowcast.end_merged_deliveries(with_merged);
    end if;
    if retried_in_line <> '{}' then
        perform rowcast.leave_line(retried_in_line);
    end if;
    if freed is not null then
        perform rowcast.release_next_in_order(f.subscriber_id, f.ordering_keys)
        from json_to_recordset(freed) f (subscriber_id text, ordering_keys text[]);
    end if;
    if dead_letters <> '{}' then
        perform rowcast.announce_dead_letters(dead_letters);
    end if;
end
$$;
