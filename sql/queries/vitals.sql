-- name: vitals
-- Queues are counted up to a limit and estimated beyond it, so that a huge backlog costs no more to report.
with inbox as (
    select count(*) as size, min(position) as first, min(occurred_at) as oldest
    from (select position, occurred_at from rowcast.inbox order by position limit %(counted)s) head
), pending as (
    select count(*) as size, min(created_at) as oldest
    from (select created_at from rowcast.pending_deliveries order by id limit %(counted)s) head
)
select
    case when inbox.size < %(counted)s then inbox.size
         else (select max(position) from rowcast.inbox) - inbox.first + 1 end as unmatched_events,
    greatest(extract(epoch from now() - inbox.oldest), 0)::float8 as unmatched_seconds,
    case when pending.size < %(counted)s then pending.size
         else (select greatest(pending.size, coalesce(nullif(pg_stat_get_live_tuples(oid), 0), reltuples::bigint))
               from pg_class where oid = 'rowcast.pending_deliveries'::regclass) end as pending_deliveries,
    greatest(extract(epoch from now() - pending.oldest), 0)::float8 as pending_seconds,
    rowcast.count_live_workers() as workers,
    rowcast.is_restored() as restored,
    lost.total as lost_events, lost.unacknowledged as unacknowledged_lost_events
from inbox, pending, rowcast.lost_event_counts() lost

-- name: stores
select s.id as store_id, types.events, types.capture_faults, lag.mean_lag_seconds, lag.max_lag_seconds
from rowcast.stores s
cross join lateral (
    select coalesce(sum(event_count), 0)::bigint as events, coalesce(sum(fault_count), 0)::bigint as capture_faults
    from rowcast.event_types where store_id = s.id) types
cross join lateral (
    select coalesce(sum(lag_ms_sum) / nullif(sum(delivered_count), 0), 0)::float8 / 1000 as mean_lag_seconds,
           coalesce(max(lag_ms_max), 0) / 1000 as max_lag_seconds
    from rowcast.delivery_activity where store_id = s.id and minute > now() - interval '5 minutes') lag
order by s.id

-- name: subscribers
select s.id, s.kind, coalesce(s.store_id, '') as store_id, s.name, s.disabled_reason,
       state.delivered_count as delivered, state.failed_attempt_count as failed_attempts,
       state.dead_letter_count as dead_letters, state.failure_count as failures_in_a_row,
       greatest(extract(epoch from now() - (
           select next_attempt_at from rowcast.pending_deliveries
           where s.enabled and subscriber_id = s.id order by next_attempt_at limit 1)), 0)::float8 as overdue_seconds
from rowcast.subscribers s
join rowcast.subscriber_states state on state.subscriber_id = s.id
where s.deleted_at is null
order by s.id

-- name: totals
-- What can't be added up from the two queries above: counts that include deleted subscribers, and a mean.
select coalesce(sum(delivered_count), 0)::bigint as delivered,
       coalesce(sum(failed_attempt_count), 0)::bigint as failed_attempts,
       coalesce(sum(dead_letter_count), 0)::bigint as dead_letters,
       (select coalesce(sum(recent.lag_ms) / nullif(sum(recent.delivered), 0), 0)::float8 / 1000
        from rowcast.stores s
        cross join lateral (
            select sum(lag_ms_sum) as lag_ms, sum(delivered_count) as delivered
            from rowcast.delivery_activity where store_id = s.id and minute > now() - interval '5 minutes') recent
       ) as mean_lag_seconds
from (select delivered_count, failed_attempt_count, dead_letter_count from rowcast.subscriber_states
      union all
      select delivered_count, failed_attempt_count, dead_letter_count from rowcast.removed_subscriber_counts) counts

-- name: stopped_projections
select name, coalesce(stopped_reason, failure) as reason, stopped_reason is null as is_retried
from rowcast.projections where stopped_reason is not null or failure is not null order by name
