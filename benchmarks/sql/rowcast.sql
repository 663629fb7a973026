-- name: track
select rowcast.track('bench.orders', resource => 'order', store_column => %(store_column)s)

-- name: untrack
select rowcast.untrack('bench.orders')

-- name: subscribe
select rowcast.subscribe(
    'bench-' || n, '{order.*}', %(url)s, 'data.total > 100 and data.status != "void"', store => %(store)s)
from generate_series(1, %(count)s) n

-- name: set_concurrency
update rowcast.subscribers set max_concurrency = %(concurrency)s
where store_id = %(store)s and max_concurrency <> %(concurrency)s

-- name: subscribe_by_bucket
-- Twenty a store, each with a filter of its own. An order meets all twenty filters and passes one.
select count(rowcast.subscribe(
    'bench-' || bucket, '{order.*}', urls[1 + shop %% cardinality(urls)],
    format('data.bucket == %%s and data.total > -%%s', bucket, shop),
    store => case when %(stores)s = 1 then 'default' else 'shop-' || shop end))
from generate_series(%(first)s::integer, %(last)s) shop, generate_series(0, 19) bucket,
     (select %(urls)s::text[] as urls) receivers

-- name: track_lists
select rowcast.track('bench.lists', resource => 'list')

-- name: subscribe_to_lists
select rowcast.subscribe('costly-' || n, '{list.*}', %(url)s, %(filter)s) from generate_series(1, 20) n

-- name: is_matched
-- The newest rows mostly go last, so looking from that end walks few dead rows.
select (select position from rowcast.inbox order by position desc limit 1) is null

-- name: is_drained
select (select position from rowcast.inbox order by position desc limit 1) is null
   and not exists (select from rowcast.pending_deliveries where event_type <> 'reminder.set')

-- name: count_deliveries
select count(*), count(distinct event_id) from rowcast.pending_deliveries

-- name: count_waiting_deliveries
select count(*), count(distinct (subscriber_id, event_id)) from rowcast.pending_deliveries where store_id <> 'quiet'

-- name: forget_events
truncate rowcast.inbox, rowcast.event_log, rowcast.pending_deliveries, rowcast.finished_deliveries

-- name: empty_inbox
truncate rowcast.inbox

-- name: write_times
select d.id, extract(epoch from (e.data::json ->> 'written_at')::timestamptz)::float8
from rowcast.finished_deliveries d join rowcast.event_log e on e.id = d.event_id

-- name: quiet_write_times
select d.id, extract(epoch from (e.data::json ->> 'written_at')::timestamptz)::float8
from rowcast.finished_deliveries d join rowcast.event_log e on e.id = d.event_id
where d.subscriber_id = (select id from rowcast.subscribers where store_id = 'quiet')

-- name: stored_bytes
select pg_total_relation_size('rowcast.event_log') + pg_total_relation_size('rowcast.finished_deliveries')

-- name: add_waiting_flow
insert into rowcast.subscribers (id, kind, store_id, name, topics, actions)
values ('01J00000000000000000000000', 'flow', 'default', 'waits', '{reminder.set}',
        '[{"type": "wait", "seconds": 86400, "cancelOn": {"topics": ["order.deleted"]}}]')

-- name: start_runs
select count(rowcast.emit('reminder.set', resource_id => n::text)) from generate_series(1, %(count)s) n

-- name: waiting_runs
select count(*) from rowcast.pending_deliveries where next_attempt_at > now() + interval '1 hour'

-- name: copy_waiting_runs
create table bench.waiting_runs as select * from rowcast.pending_deliveries

-- name: remove_waiting_runs
truncate rowcast.pending_deliveries

-- name: restore_waiting_runs
insert into rowcast.pending_deliveries select * from bench.waiting_runs
