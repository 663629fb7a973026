-- Every query named erase_<what> runs in this file's order, in one transaction, and its row count is reported
-- as <what>. It may use the parameters `store_id`, `resource`, `resource_id` and `event_ids`.

-- name: recorded_id
select rowcast.recorded_id(%(resource)s, %(resource_id)s)

-- name: keep_the_matcher_out
-- Otherwise the matcher could move an event from the inbox to the log between the deletions from each.
set local lock_timeout = '10s';
lock table rowcast.match_lock in exclusive mode;
set local lock_timeout = '2s'

-- name: event_ids
-- The resource's own events, those that runs published because of it, and the aliases of both.
with published as (
    select id from rowcast.event_log
    where receipt = rowcast.receipt_for_resource(%(store_id)s, %(resource)s, %(resource_id)s))
select array(
    select id from rowcast.event_log
    where store_id = %(store_id)s and resource = %(resource)s
      and left(resource_id, 200) = left(%(resource_id)s, 200) and resource_id = %(resource_id)s
    union
    select id from published
    union
    -- An alias has no receipt, and `alias_of` has no index. But an event's aliases follow it directly in the log.
    select unnest(array(
        select id from rowcast.event_log
        where alias_of = published.id and id > published.id and id <= coalesce(
            (select min(id) from rowcast.event_log where id > published.id and alias_of is null),
            (select max(id) from rowcast.event_log))))
    from published)

-- name: public_event_ids
-- The public events that were made from the resource's events, even from those that have expired.
select array(
    select id from rowcast.public_events
    where store_id = %(store_id)s and source_resource = %(resource)s
      and left(source_resource_id, 200) = left(%(resource_id)s, 200) and source_resource_id = %(resource_id)s)

-- name: projections_that_may_hold_it
-- The projections over this store, with the types under which they could have read the resource.
select name, topics, array(
    select type from rowcast.event_types where store_id = %(store_id)s and split_part(type, '.', 1) = %(resource)s
    union
    select type from rowcast.event_log where id = any(%(event_ids)s) and bus_topic is null)
from rowcast.projections where coalesce(store_id = %(store_id)s, true) order by name

-- name: hold_dead_letters
-- Otherwise a retry could make a dead letter pending after the pending deliveries have been deleted.
select from rowcast.finished_deliveries where event_id = any(%(event_ids)s) and status = 'failed' for update

-- name: note_gaps
select rowcast.note_gaps(array(
    select transaction_id from rowcast.event_log where id = any(%(event_ids)s) and table_name is not null
    union all
    select transaction_id from rowcast.inbox
    where store_id = %(store_id)s and resource = %(resource)s and resource_id = %(resource_id)s and table_name is not null))

-- name: erase_deduplication_keys
-- The keys are found by their events' receipts, so this comes before the events are deleted.
delete from rowcast.bus_keys
where receipt in (
    select receipt from rowcast.event_log where id = any(%(event_ids)s)
    union all
    select receipt from rowcast.inbox
    where store_id = %(store_id)s and resource = %(resource)s and resource_id = %(resource_id)s)

-- name: erase_queued_public_events
delete from rowcast.lookup_queue
where store_id = %(store_id)s and source_resource = %(resource)s and source_resource_id = %(resource_id)s

-- name: erase_public_events
delete from rowcast.public_events where id = any(%(event_ids)s)

-- name: erase_events
delete from rowcast.event_log where id = any(%(event_ids)s)

-- name: erase_pending_deliveries
-- This comes before the finished deliveries, because an attempt that ends meanwhile moves its row there.
delete from rowcast.pending_deliveries where event_id = any(%(event_ids)s)

-- name: erase_finished_deliveries
delete from rowcast.finished_deliveries where event_id = any(%(event_ids)s)

-- name: erase_echoes
-- A batch's echo goes whole. With `allStores`, it is kept in the operators' store.
delete from rowcast.echoes
where event_id = any(%(event_ids)s) or other_event_ids && %(event_ids)s::text[]

-- name: erase_unmatched_events
-- This and the next two come after the deliveries, whose deletion waits for any run that is writing.
delete from rowcast.inbox
where (store_id = %(store_id)s and resource = %(resource)s and resource_id = %(resource_id)s)
   or receipt = (select rowcast.receipt_for_resource(%(store_id)s, %(resource)s, %(resource_id)s))

-- name: erase_notes
-- A published event may have no key. What runs attached to such an event is found by the event's id.
delete from rowcast.resource_notes
where store_id = %(store_id)s and (
    (resource = %(resource)s and left(resource_id, 200) = left(%(resource_id)s, 200) and resource_id = %(resource_id)s)
    or (left(resource_id, 200) is null and event_id = any(%(event_ids)s)))

-- name: erase_tags
delete from rowcast.resource_tags
where store_id = %(store_id)s and (
    (resource = %(resource)s and left(resource_id, 200) = left(%(resource_id)s, 200) and resource_id = %(resource_id)s)
    or (left(resource_id, 200) is null and event_id = any(%(event_ids)s)))

-- name: record_erasure
-- The change feed makes workers drop the deliveries that they hold in memory.
with noted as (insert into rowcast.change_feed (kind) values ('erasure'))
select rowcast.append_event(%(store_id)s, %(resource)s || '.erased', %(resource_id)s, '{}')

-- name: other_stores
select array(
    select s.id from rowcast.stores s
    where s.id <> %(store_id)s and (
        select true from rowcast.event_log e
        where e.store_id = s.id and e.resource = %(resource)s and e.type <> %(resource)s || '.erased'
          and left(e.resource_id, 200) = left(%(resource_id)s, 200) and e.resource_id = %(resource_id)s
        limit 1)
    union
    select store_id from rowcast.inbox
    where store_id <> %(store_id)s and resource = %(resource)s and resource_id = %(resource_id)s
      and type <> %(resource)s || '.erased'
    order by 1)

-- name: store_is_known
select exists (select from rowcast.stores where id = %(store_id)s)

-- name: resource_is_known
select exists (select from rowcast.trackings where resource = %(resource)s)
    or exists (select from rowcast.event_types where split_part(type, '.', 1) = %(resource)s)
