-- name: track
select rowcast.track('bench.orders', resource => 'order', store_column => %(store_column)s)

-- name: untrack
select rowcast.untrack('bench.orders')

-- name: subscribe
select rowcast.subscribe('bench-' || n, '{order.*}', %(url)s, 'data.total > 100 and data.status != "void"')
from generate_series(1, %(count)s) n

-- name: subscribe_by_bucket
-- Twenty a store, each with a filter of its own. An order meets all twenty filters and passes one.
select rowcast.subscribe(
    'bench-' || bucket, '{order.*}', %(url)s, format('data.bucket == %%s and data.total > -%%s', bucket, shop),
    store => case when %(shops)s = 1 then 'default' else 'shop-' || shop end)
from generate_series(0, %(shops)s - 1) shop, generate_series(0, 19) bucket

-- name: set_concurrency
update rowcast.subscribers set max_concurrency = %(concurrency)s

-- name: gate
lock table rowcast.match_lock in exclusive mode

-- name: is_matched
select not inbox from rowcast.what_to_match()

-- name: is_drained
select not inbox and not exists (
    select from rowcast.subscribers where kind = 'subscription' and rowcast.next_due_at(id) is not null)
from rowcast.what_to_match()

-- name: pending
select count(*) from rowcast.pending_deliveries

-- name: backlog
select (select count(*) from rowcast.inbox) + (select count(*) from rowcast.pending_deliveries)

-- name: empty_inbox
truncate rowcast.inbox

-- name: write_times
select d.id, extract(epoch from (e.data::json ->> 'written_at')::timestamptz)::float8
from rowcast.finished_deliveries d join rowcast.event_log e on e.id = d.event_id

-- name: stored_bytes
select pg_total_relation_size('rowcast.event_log') + pg_total_relation_size('rowcast.finished_deliveries')

-- name: add_waiting_flow
insert into rowcast.subscribers (id, kind, store_id, name, topics, actions)
values (rowcast.new_id(), 'flow', 'default', 'waits', '{reminder.set}',
        '[{"type": "wait", "seconds": 86400, "cancelOn": {"topics": ["order.deleted"]}}]')

-- name: start_runs
select count(rowcast.append_event('default', 'reminder.set', n::text, '{}')) from generate_series(1, %(count)s) n

-- name: waiting_runs
select count(*) from rowcast.pending_deliveries where next_attempt_at > now() + interval '1 hour'

-- name: copy_waiting_runs
create table bench.waiting_runs as select * from rowcast.pending_deliveries

-- name: remove_waiting_runs
truncate rowcast.pending_deliveries

-- name: restore_waiting_runs
insert into rowcast.pending_deliveries select * from bench.waiting_runs
