-- name: next_ended_period
-- A subscriber's periods are caught up oldest first, and its present one last, which keeps its events in order.
select subscriber_id, missed_after as after_id, id as period_id from rowcast.ended_periods p
where missed_after is not null and not rowcast.is_restored() and not exists (
    select from rowcast.ended_periods where subscriber_id = p.subscriber_id and id < p.id and missed_after is not null)
order by random() limit 1 for update skip locked

-- name: next_catch_up
select id as subscriber_id, missed_after as after_id from rowcast.subscribers s
where enabled and missed_after is not null
  and not exists (select from rowcast.ended_periods where subscriber_id = s.id and missed_after is not null)
order by random() limit 1 for no key update skip locked

-- name: next_replay
select id as replay_id, subscriber_id, after_id, before_id, occurred_from, occurred_before, only_missing,
       log_through, snapshot::text
from rowcast.replays r
where finished_at is null and rowcast.store_is_matched(
    (select store_id from rowcast.subscribers where id = r.subscriber_id), inbox_through, requested_at)
  and not rowcast.awaits_lookups(r)
order by random() limit 1 for update skip locked

-- name: route
select id, store_id, kind, topics, filter, bus_topic, record_topics, ordered, revision, unchecked_url,
       start_snapshot, start_transaction_id, end_snapshot, end_transaction_id, batch, coalesce_ms, is_public,
       key_columns
from rowcast.routes where id = %(subscriber_id)s and period_id is not distinct from %(period_id)s::bigint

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

-- name: replace_dead_letters
-- A run goes on from where the newest of its dead letters had got to.
with replaced as (
    update rowcast.finished_deliveries dead set replaced_by = new.id
    from unnest(%(ids)s::text[], %(event_ids)s::text[]) new (id, event_id),
    lateral (select id, subscriber_id from rowcast.finished_deliveries where event_id = new.event_id offset 0) old
    where old.subscriber_id = %(subscriber_id)s and dead.id = old.id and dead.status = 'failed' and dead.replaced_by is null
    returning dead.id, dead.replaced_by, dead.progress
)
update rowcast.pending_deliveries p set progress = newest.progress
from (select distinct on (replaced_by) * from replaced where progress is not null order by replaced_by, id desc) newest
where p.id = any (%(ids)s) and p.id = newest.replaced_by

-- name: move_catch_up
update rowcast.subscribers set missed_after = %(after_id)s where id = %(subscriber_id)s

-- name: move_ended_period
with moved as (
    update rowcast.ended_periods set missed_after = %(after_id)s where id = %(period_id)s returning *
)
insert into rowcast.change_feed (kind, store_id, subscriber_id)
select 'routes', s.store_id, s.id from moved join rowcast.subscribers s on s.id = moved.subscriber_id
where moved.missed_after is null

-- name: move_replay
update rowcast.replays
set after_id = coalesce(%(after_id)s, after_id), queued_count = queued_count + %(queued)s,
    finished_at = case when %(after_id)s::text is null then now() end
where id = %(replay_id)s

-- name: clock
select clock_timestamp()
