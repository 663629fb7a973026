-- name: live_exposures
-- One document each, so that a name which has no Unicode form can't fail the matcher's statement.
select rowcast.as_unicode(row_to_json(rules)::text)
from (
    select e.type, e.topic, e.resource, e.filter, e.key, e.lookup, e.lookup_key, in_force.*,
           e.filter is not null or exists (
               select from rowcast.aliases a where a.type = e.topic and a.filter is not null) as is_filtered,
           case when not (select rowcast.is_restored()) then e.start_snapshot::text end as start_snapshot,
           e.start_transaction_id::text, e.disabled_reason is null as is_on
    from rowcast.exposures e, rowcast.exposure_in_force(e) in_force
) rules

-- name: reject_exposure
update rowcast.exposures set disabled_reason = %(reason)s
where type = (select type from rowcast.exposures
              where type = %(type)s and rowcast.as_unicode(filter::text)::jsonb = %(filter)s for update skip locked)

-- name: waiting_stores
select array(select store_id from rowcast.lookup_states where store_id = any (%(store_ids)s) and due_at + interval '0' is not null)

-- name: append
select rowcast.append_public_events(%(events)s::json)

-- name: queue
select rowcast.queue_for_lookup(%(events)s::json)

-- name: claim
select s.store_id, s.batch_size, s.failure_count, s.error, s.is_stalled, head.*
from rowcast.claim_lookups(%(tier)s, %(most_events)s, %(seconds)s) s
left join lateral (
    select position, type, to_char(occurred_at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'), data, changed, previous,
           truncated, transaction_id::text, source_resource, source_resource_id, has_row, resource_id
    from rowcast.lookup_queue q where q.store_id = s.store_id order by position limit s.batch_size
) head on true

-- name: limit_lookups
-- A view can call any function, and none of them may write.
select set_config('transaction_read_only', 'on', true), set_config('statement_timeout', %(milliseconds)s, true)

-- name: run_lookups
select * from rowcast.run_lookups(%(requests)s::json, %(budget_seconds)s)

-- name: bound
select data, previous from rowcast.bound(%(data)s::jsonb, %(previous)s::jsonb)

-- name: finish_lookups
select rowcast.finish_lookups(%(steps)s::json)

-- name: give_back
update rowcast.lookup_states set due_at = now()
where store_id in (select store_id from rowcast.lookup_states
                   where store_id = any (%(store_ids)s) and due_at is not null for update skip locked)

-- name: due_tiers
select array(select name from unnest(%(tiers)s::text[]) name where exists (
    select from rowcast.due_lookups() where tier = name offset 0))
