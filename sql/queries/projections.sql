-- name: register
-- A new one is reset first, as its tables may have been filled under another name.
-- Starting afresh on a shortened log would give wrong totals without a word, so that takes a decision.
insert into rowcast.projections as p (name, store_id, topics, can_reset, needs_reset, stopped_reason)
select %(name)s, %(store_id)s, %(topics)s, %(can_reset)s, %(can_reset)s, (
    select 'Retention had shortened the log before it began. Rebuild it with --partial.'
    from rowcast.stores where expired_through is not null and id = coalesce(%(store_id)s, id) limit 1)
-- Looking first spares a starting worker the wait for another worker's batch.
where not exists (
    select from rowcast.projections
    where (name, store_id, topics, can_reset, failure_count)
          is not distinct from (%(name)s::text, %(store_id)s::text, %(topics)s::text[], %(can_reset)s, 0))
on conflict (name) do update
set store_id = excluded.store_id, topics = excluded.topics, can_reset = excluded.can_reset, retry_at = '-infinity'

-- name: position
-- No row if it has stopped, or is waiting to be tried again.
select checkpoint, needs_reset, (select last_id from rowcast.log_head) from rowcast.projections
where name = %(name)s and stopped_reason is null and retry_at <= now()

-- name: upcoming
select id, type, bus_topic is null and store_id = coalesce(%(store_id)s, store_id) as in_reach
from rowcast.event_log where id > %(checkpoint)s order by id limit %(limit)s

-- name: events
select rowcast.event_json(e) from rowcast.event_log e where id = any (%(ids)s) order by id

-- name: advance
-- Opens a batch's transaction. The row lock admits one runner at a time, and one that read its batch at
-- any other position gets no row.
update rowcast.projections
set checkpoint = %(through)s, needs_reset = false, failure = null, failure_count = 0, updated_at = now()
where name = (
    select name from rowcast.projections
    where name = %(name)s and checkpoint = %(checkpoint)s and needs_reset = %(needs_reset)s and stopped_reason is null
    for no key update skip locked)

-- name: note_failure
update rowcast.projections
set failure = %(failure)s, failure_count = failure_count + 1, updated_at = now(),
    retry_at = now() + least(60, 2 ^ least(failure_count, 6)) * interval '1 second'
where name = %(name)s and checkpoint = %(checkpoint)s and needs_reset = %(needs_reset)s

-- name: postpone
update rowcast.projections set retry_at = now() + make_interval(secs => %(seconds)s)
where name = %(name)s and checkpoint = %(checkpoint)s and needs_reset = %(needs_reset)s

-- name: list
select name, store_id, checkpoint, can_reset, needs_reset, stopped_reason, failure
from rowcast.projections order by name

-- name: log_is_shortened
-- The locks keep retention out until the new checkpoint is there to hold the events.
select coalesce(bool_or(expired_through is not null), false)
from (select expired_through from rowcast.stores where id = coalesce(%(store_id)s, id) order by id for share) s

-- name: rewind
update rowcast.projections
set checkpoint = '0', needs_reset = can_reset, stopped_reason = null, failure = null, failure_count = 0,
    retry_at = '-infinity', updated_at = now()
where name = %(name)s
returning (select last_id from rowcast.log_head)

-- name: count_events
select count(*) from rowcast.event_log where id > %(after)s and id <= coalesce(%(through)s, (select last_id from rowcast.log_head))

-- name: forget
delete from rowcast.projections where name = %(name)s

-- name: listen
listen rowcast_log
