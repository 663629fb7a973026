-- name: next_catch_up
select id as subscriber_id, missed_after as after_id from rowcast.subscribers
where enabled and missed_after is not null
order by random() limit 1 for no key update skip locked

-- name: next_replay
select id, subscriber_id, after_id, before_id, occurred_from, occurred_before, only_missing,
       log_through, snapshot::text
from rowcast.replays
where ((select position from rowcast.inbox order by position limit 1) <= inbox_through) is not true
order by random() limit 1 for update skip locked

-- name: route
select id, store_id, topics, filter, bus_topic, record_topics, ordered, revision,
       case when from_sql then url end as unchecked_url,
       case when not rowcast.is_restored() then start_snapshot::text end as start_snapshot,
       start_transaction_id::text
from rowcast.subscribers where id = %(id)s and deleted_at is null

-- name: seen_types
select store_id, type from rowcast.event_types
where (store_id = %(store_id)s or %(store_id)s::text is null) and last_event_id > %(after_id)s

-- name: next_event_ids
select e.id from unnest(%(store_ids)s::text[], %(types)s::text[]) wanted (store_id, type),
lateral (
    select store_id, type, id from rowcast.event_log
    -- A row comparison keeps the planner from walking the primary key through other stores' events.
    -- An index scan doesn't stop at one, so LIMIT ends it and the upper bound is applied afterwards.
    where (store_id, type, id) > (wanted.store_id, wanted.type, %(after_id)s)
    order by store_id, type, id limit %(limit)s
) e
where (e.store_id, e.type) = (wanted.store_id, wanted.type) and e.id < %(before_id)s
order by e.id limit %(limit)s

-- name: candidates
-- `skip` names the statuses of an existing delivery that make a new one needless.
-- A test ping belongs to the subscription that it names, and was sent to that one alone.
select r.* from unnest(%(ids)s::text[]) with ordinality wanted (id, place),
lateral (select * from rowcast.event_log where id = wanted.id offset 0) e,
lateral (select * from rowcast.event_rows where id = e.id offset 0) r
where (%(snapshot)s::pg_snapshot is null or e.id <= %(log_through)s
       or pg_visible_in_snapshot(e.transaction_id, %(snapshot)s::pg_snapshot))
  and e.occurred_at >= coalesce(%(occurred_from)s::timestamptz, '-infinity')
  and e.occurred_at < coalesce(%(occurred_before)s::timestamptz, 'infinity')
  and (e.type <> 'test.ping' or not exists (select from rowcast.subscribers where id = e.resource_id))
  and (%(skip)s::text[] = '{}' or not exists (
      -- By event alone, or the planner may walk all of the subscriber's deliveries for each.
      select from (select subscriber_id, 'pending' as status from rowcast.pending_deliveries where event_id = e.id
                   union all
                   select subscriber_id, status from rowcast.finished_deliveries where event_id = e.id offset 0) d
      where d.subscriber_id = %(subscriber_id)s and d.status = any (%(skip)s::text[])))
order by wanted.place

-- name: move_catch_up
update rowcast.subscribers set missed_after = %(after_id)s where id = %(subscriber_id)s

-- name: move_replay
update rowcast.replays set after_id = %(after_id)s where id = %(id)s

-- name: end_replay
delete from rowcast.replays where id = %(id)s

-- name: clock
select clock_timestamp()
