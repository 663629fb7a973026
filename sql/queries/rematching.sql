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
    select id from rowcast.event_log
    -- Row comparisons keep the planner from walking the primary key through other stores' events.
    where (store_id, type, id) > (wanted.store_id, wanted.type, %(after_id)s)
      and (store_id, type, id) < (wanted.store_id, wanted.type, %(before_id)s)
    order by store_id, type, id limit %(limit)s
) e
order by e.id limit %(limit)s

-- name: candidates
-- `skip` names the statuses of an existing delivery that make a new one needless.
-- A test ping belongs to the subscription that it names, and was sent to that one alone.
select r.* from rowcast.event_log e join rowcast.event_rows r using (id)
where e.id = any (%(ids)s)
  and (%(snapshot)s::pg_snapshot is null or e.id <= %(log_through)s
       or pg_visible_in_snapshot(e.transaction_id, %(snapshot)s::pg_snapshot))
  and e.occurred_at >= coalesce(%(occurred_from)s::timestamptz, '-infinity')
  and e.occurred_at < coalesce(%(occurred_before)s::timestamptz, 'infinity')
  and (e.type <> 'test.ping' or not exists (select from rowcast.subscribers where id = e.resource_id))
  and (%(skip)s::text[] = '{}' or not exists (
      select from rowcast.deliveries d
      where d.event_id = e.id and coalesce(d.subscription_id, d.flow_id) = %(subscriber_id)s
        and d.status = any (%(skip)s::text[])))
order by e.id

-- name: move_catch_up
update rowcast.subscribers set missed_after = %(after_id)s where id = %(subscriber_id)s

-- name: move_replay
update rowcast.replays set after_id = %(after_id)s where id = %(id)s

-- name: end_replay
delete from rowcast.replays where id = %(id)s

-- name: clock
select clock_timestamp()
