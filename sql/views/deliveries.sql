-- Every delivery and run, pending or finished.
create or replace view rowcast.deliveries as
select d.id, d.store_id,
       case when s.kind = 'subscription' then s.id end as subscription_id,
       case when s.kind <> 'subscription' then s.id end as flow_id,
       d.event_id, d.event_type, d.attempt, d.status, d.next_attempt_at, d.last_attempt_at,
       d.response_status, d.error, d.error_detail, d.duration_ms, d.created_at, d.replaced_by, d.merged_into,
       d.dismissed_at
from (
    select id, subscriber_id, store_id, event_id, event_type, attempt, 'pending' as status, next_attempt_at,
           last_attempt_at, response_status, error, error_detail, duration_ms, created_at, null as replaced_by,
           merged_into, null as dismissed_at
    from rowcast.pending_deliveries
    union all
    select id, subscriber_id, store_id, event_id, event_type, attempt, status, null,
           last_attempt_at, response_status, error, error_detail, duration_ms, created_at, replaced_by, merged_into,
           dismissed_at
    from rowcast.finished_deliveries
) d
join rowcast.subscribers s on s.id = d.subscriber_id;
