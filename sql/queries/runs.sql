-- name: save
select rowcast.save_run(%(id)s, %(read_version)s, %(progress)s, %(depth)s, %(run_events)s)

-- name: store
select id, name, rowcast.store_source(id, source) as source, mode from rowcast.stores where id = %(id)s

-- name: check_event_type
select rowcast.check_event_type(%(type)s)

-- name: publish
-- The receipt lets `erase` find the event by the resource whose data it may hold. If the run's own event has no
-- key and was published by a run, it passes on the receipt that it was given here. An alias passes on its source's.
select rowcast.add_to_chain(%(chain_id)s), rowcast.append_event(
    %(store_id)s, %(type)s, %(resource_id)s, %(payload)s, bus_topic => %(topic)s,
    receipt => (
        select coalesce(
            rowcast.receipt_for_resource(store_id, resource, resource_id),
            (select receipt from rowcast.event_log
             where id = coalesce(cause.alias_of, cause.id) and rowcast.is_receipt_for_resource(receipt)))
        from rowcast.event_log cause where id = %(cause_id)s))

-- name: now
select now()

-- name: store_is_matched
select position, rowcast.store_is_matched(%(store_id)s, position, %(until)s::timestamptz)
from coalesce(%(last_position)s::bigint, rowcast.last_inbox_position()) as position

-- name: later_events_of_resource
-- LIKE accepts a little more than a topic pattern does, so the caller matches the topics again.
select rowcast.event_json(e) from rowcast.event_log e
where store_id = %(store_id)s and resource = %(resource)s and id > %(after_id)s
  and ((left(resource_id, 200) = left(%(resource_id)s, 200) and resource_id = %(resource_id)s)
       or (left(resource_id, 200) is null and %(resource_id)s::text is null))
  and (bus_topic is null or bus_topic = %(bus_topic)s) and occurred_at <= %(until)s
  and type like any (%(patterns)s)
order by id limit %(limit)s

-- name: watched_prefixes
select rowcast.watched_prefixes(%(prefixes)s)

-- name: watching_runs
select * from rowcast.watching_runs(string_to_array(%(keys)s, ','))

-- name: wake_runs
select * from rowcast.wake_runs(%(ids)s)
