-- name: event_activity
with counted as (
    select date_bin(%(step)s, minute, 'epoch') as at, sum(event_count) as events
    from rowcast.event_activity
    where store_id = %(store_id)s and minute >= date_bin(%(step)s, now(), 'epoch') - %(reach)s::interval
    group by 1
)
select rowcast.format_time(at) as at, coalesce(events, 0)::bigint as events
from date_bin(%(step)s, now(), 'epoch') latest, generate_series(latest - %(reach)s::interval, latest, %(step)s) at
left join counted using (at)
order by 1;

-- name: delivery_activity
with for_all_stores as (
    select id from rowcast.subscribers where store_id is null and kind = 'subscription'
), counted as (
    select date_bin(%(step)s, minute, 'epoch') as at, sum(delivered_count) as delivered,
           sum(failed_attempt_count) as failed, sum(dead_letter_count) as dead,
           sum(lag_ms_sum) as lag_sum, max(lag_ms_max) as lag_max
    from rowcast.delivery_activity
    -- A subscription to all stores counts only for operators, and when it is asked for by its id, in every store.
    where store_id = any (%(store_id)s::text || array(
              select id from rowcast.stores where %(operator)s and %(subscriber_id)s::text in (table for_all_stores)))
      and minute >= date_bin(%(step)s, now(), 'epoch') - %(reach)s::interval
      and (%(subscriber_id)s::text is null or subscriber_id = %(subscriber_id)s)
      and (%(operator)s or subscriber_id not in (table for_all_stores))
    group by 1
)
select rowcast.format_time(at) as at, coalesce(delivered, 0)::bigint as delivered,
       coalesce(failed, 0)::bigint as failed_attempts, coalesce(dead, 0)::bigint as dead_letters,
       round(lag_sum / nullif(delivered, 0))::bigint as mean_lag_ms,
       case when delivered > 0 then round(lag_max)::bigint end as max_lag_ms
from date_bin(%(step)s, now(), 'epoch') latest, generate_series(latest - %(reach)s::interval, latest, %(step)s) at
left join counted using (at)
order by 1;

-- name: worker_running
select rowcast.count_live_workers() > 0;

-- name: is_restored
select rowcast.is_restored();

-- name: lost_events
select unacknowledged from rowcast.lost_event_counts();

-- name: dead_letters
select count(*) from (
    select from rowcast.subscribers s, lateral (
        select from rowcast.finished_deliveries
        where subscriber_id = s.id and status = 'failed' and replaced_by is null and dismissed_at is null
          and (store_id = %(store_id)s or (s.kind = 'subscription' and %(store_id)s = 'default'))
        order by subscriber_id, id limit %(most)s) dead
    where s.store_id = %(store_id)s or (s.store_id is null and (s.kind = 'function' or %(operator)s))
    limit %(most)s
) counted;

-- name: tracked_tables
select table_name as name, resource, key, exclude, redact, ignore, include, coalesce(show, '{}'), withheld
from rowcast.tracked_tables;

-- name: table_faults
select table_name as table, fault, cure, fault in (select u.fault from rowcast.uncovered_partitions() u) as is_warning
from rowcast.table_faults();

-- name: subscribers
select id, kind, name, topics, enabled, deleted_at is not null as deleted, is_public as public,
       batch is not null as batched, keep_responses or format = 'changes' as keeps_responses,
       rowcast.format_time(case when enabled and state.resume_at > now() then state.resume_at end) as held_until
from rowcast.subscribers left join rowcast.subscriber_states state on state.subscriber_id = id
where store_id = %(store_id)s or (store_id is null and (kind = 'function' or %(operator)s)) order by id;
