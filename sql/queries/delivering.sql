-- name: report_progress
select * from rowcast.report_progress(
    %(subscriber_id)s, %(lease)s, %(lease_seconds)s, %(outcomes)s::json, %(resets)s, %(health)s::jsonb,
    %(in_backlog)s)

-- name: release_lease
update rowcast.subscriber_states set lease = null, leased_until = '-infinity'
where subscriber_id = %(subscriber_id)s and lease = %(lease)s

-- name: take_due
select d.id, d.event_type, d.attempt, d.progress::text, d.next_attempt_at, e.*
from rowcast.take_due_deliveries(
    %(subscriber_id)s, coalesce(%(after_due_at)s::timestamptz, '-infinity'), %(after_id)s,
    string_to_array(%(in_hand)s, ','), %(limit)s) d
left join lateral (select * from rowcast.event_rows where id = d.event_id and d.next_attempt_at is not null offset 0) e on true

-- name: take_probe
select d.id, d.event_type, d.attempt, d.progress::text, d.next_attempt_at, e.*
from rowcast.take_due_probe(%(subscriber_id)s) d
left join lateral (select * from rowcast.event_rows where id = d.event_id offset 0) e on true

-- name: abandon
-- Looks again, as the queries above read the log in an older snapshot than the deliveries: an event may just be new.
select rowcast.abandon_deliveries(array(
    select id from rowcast.pending_deliveries p
    where id = any (%(ids)s) and (select id from rowcast.event_log where id = p.event_id) is null), 'missing')

-- name: wake
select rowcast.wake_subscribers(%(ids)s)

-- name: listen_for_nudges
listen rowcast_due
