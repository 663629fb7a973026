-- name: prepare_session
-- One subscriber's locked row must not hold up the others for long.
set lock_timeout = '500ms';
set enable_seqscan = off;
set enable_bitmapscan = off;
set plan_cache_mode = force_generic_plan;

-- name: take_lease
insert into rowcast.dispatchers default values returning id, pg_current_snapshot()::text

-- name: end_lease
delete from rowcast.dispatchers where id = %(dispatcher_id)s

-- name: renew_lease
-- This and the next don't wait for the disk: a crash that undoes them also ends the dispatcher's connection.
select c.snapshot, c.changes, '[]', rowcast.renew_lease(%(dispatcher_id)s), set_config('synchronous_commit', 'off', true)
from rowcast.changes_since(%(since)s::pg_snapshot) c

-- name: share_slots
select c.snapshot, c.changes, rowcast.share_slots(%(dispatcher_id)s, %(requests)s::json),
       set_config('synchronous_commit', 'off', true)
from rowcast.renew_lease(%(dispatcher_id)s), rowcast.changes_since(%(since)s::pg_snapshot) c

-- name: claim
select d.subscriber_id, d.next_attempt_at, d.id, d.event_type, d.attempt, d.progress::text,
       case when not d.out_of_order then d.ordering_key end, d.batch_limit, rowcast.earlier_diffs(d.merged_event_ids),
       case when e.id is null and d.next_attempt_at is not null
            then (select rowcast.public_event_json(p) from rowcast.public_events p where id = d.event_id) end, e.*
from rowcast.claim_deliveries(%(dispatcher_id)s, %(requests)s::json) d
left join lateral (select * from rowcast.event_rows where id = d.event_id and d.next_attempt_at is not null offset 0) e on true
order by d.next_attempt_at, d.id

-- name: next_claims
select r.subscriber_id, rowcast.seconds_to_next_claim(r.subscriber_id, coalesce(r.max_wait_ms, 0))
from json_to_recordset(%(requests)s::json) r (subscriber_id text, max_wait_ms integer)

-- name: abandon
-- This looks for the events again, because `claim` reads the log in an older snapshot than the deliveries,
-- so an event that seemed to be missing may just be new.
select rowcast.abandon_deliveries(array(
    select id from rowcast.pending_deliveries p
    where id = any (%(ids)s) and (select id from rowcast.event_log where id = p.event_id) is null
      and (select id from rowcast.public_events where id = p.event_id) is null), 'missing')

-- name: record
select rowcast.record_outcomes(
           %(dispatcher_id)s::bigint, %(reports)s::json, %(outcomes)s::json, string_to_array(%(returned_ids)s, ',')),
       case when %(healths)s <> '[]' then rowcast.save_health(%(dispatcher_id)s::bigint, %(healths)s::json) end,
       case when %(to_wake)s <> '' then rowcast.wake_subscribers(string_to_array(%(to_wake)s, ',')) end

-- name: locked_states
select unnest(%(ids)s::text[])
except
select * from (
    select subscriber_id from rowcast.subscriber_states where subscriber_id = any (%(ids)s) for no key update skip locked) free

-- name: disable
update rowcast.subscribers set enabled = false, disabled_reason = %(reason)s
from rowcast.set_actor('system:rowcast')
where id = (select id from rowcast.subscribers
            where id = %(id)s and revision = %(revision)s and enabled for no key update skip locked)

-- name: due_subscribers
select * from rowcast.due_subscribers(%(count_claimed)s, %(dispatcher_id)s::bigint)

-- name: wake
select rowcast.wake_subscribers(%(ids)s)

-- name: listen
listen rowcast_due

-- name: overdue_leases
-- A lease from the future is overdue too, as the clock must have stepped back.
select id, renewed_at from rowcast.dispatchers
where abs(extract(epoch from clock_timestamp() - renewed_at)) > %(seconds)s

-- name: revoke_lease
delete from rowcast.dispatchers
where id = (select id from rowcast.dispatchers where id = %(id)s and renewed_at = %(renewed_at)s for update skip locked)
