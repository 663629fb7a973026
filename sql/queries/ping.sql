-- name: subscription
select rowcast.subscriber_json(id) from rowcast.subscribers s where id = %(id)s and deleted_at is null

-- name: head
select last_id, clock_timestamp(), rowcast.is_restored() from rowcast.log_head

-- name: append
insert into rowcast.event_log as e (
    id, transaction_id, occurred_at, store_id, type, resource, resource_id, actor, data, changed, previous, truncated)
values (%(event_id)s, pg_current_xact_id(), %(now)s, %(store_id)s, 'test.ping', 'test', %(subscriber_id)s,
        %(actor)s, %(data)s, '{}', '{}', false)
returning rowcast.event_json(e)

-- name: append_public
with moved as (update rowcast.log_head set last_id = %(event_id)s where only_row)
insert into rowcast.public_events as e (
    id, store_id, type, resource_id, occurred_at, data, changed, previous, truncated, transaction_id, source_resource,
    source_resource_id, is_test)
values (%(event_id)s, %(store_id)s, %(type)s, %(resource_id)s, %(now)s, %(data)s, '{}', '{}', false, pg_current_xact_id(),
        'test', %(subscriber_id)s, true)
returning rowcast.public_event_json(e)

-- name: advance
select rowcast.advance_log(%(tallies)s::json, %(event_id)s)

-- name: add_delivery
-- Not due until the caller's own attempt must have ended, so that a worker sends it only if the caller dies.
insert into rowcast.pending_deliveries (id, subscriber_id, store_id, event_id, event_type, next_attempt_at)
values (%(delivery_id)s, %(subscriber_id)s, %(store_id)s, %(event_id)s, %(type)s,
        now() + make_interval(secs => %(due_in)s))

-- name: note_change
-- A worker that is serving the subscription then reads its health again.
insert into rowcast.change_feed (kind, subscriber_id) values ('sending', %(subscriber_id)s)

-- name: count_failure
update rowcast.subscriber_states
set failure_count = failure_count + 1, failing_since = coalesce(failing_since, now())
where subscriber_id = %(subscriber_id)s

-- name: count_success
update rowcast.subscriber_states
set failure_count = 0, failing_since = null, outage_events = '{}', probe_count = 0,
    resume_at = case held_reason when 'probing' then '-infinity' else resume_at end, is_probing = false
where subscriber_id = %(subscriber_id)s
