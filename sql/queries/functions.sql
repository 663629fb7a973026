-- name: register
with store as (
    insert into rowcast.stores (id, name) select %(store_id)s, %(store_id)s where %(store_id)s::text is not null
    on conflict do nothing
)
insert into rowcast.subscribers (
    id, kind, name, store_id, topics, filter, bus_topic, ordered, max_concurrency, retries, timeout_ms, rate_limit)
values (
    rowcast.new_id(), 'function', %(name)s, %(store_id)s, %(topics)s, %(filter)s, %(bus_topic)s, %(ordered)s,
    %(concurrency)s, %(retries)s, %(timeout_ms)s, %(rate_limit)s)
on conflict (name) where kind = 'function' and deleted_at is null do update
set store_id = excluded.store_id, topics = excluded.topics, filter = excluded.filter, bus_topic = excluded.bus_topic,
    ordered = excluded.ordered, max_concurrency = excluded.max_concurrency, retries = excluded.retries,
    timeout_ms = excluded.timeout_ms, rate_limit = excluded.rate_limit
returning id

-- name: names
select name from rowcast.subscribers where kind = 'function' and deleted_at is null

-- name: list
select s.id, s.name, s.store_id, state.delivered_count, state.dead_letter_count,
       (select count(*) from rowcast.pending_deliveries where subscriber_id = s.id) as pending_count
from rowcast.subscribers s join rowcast.subscriber_states state on state.subscriber_id = s.id
where s.kind = 'function' and s.deleted_at is null
order by s.name

-- name: forget
update rowcast.subscribers set deleted_at = now() where kind = 'function' and name = %(name)s and deleted_at is null
returning id

-- name: uncount_run
update rowcast.chains set begun_count = begun_count - 1 where id = rowcast.chain_of(%(event_id)s)

-- name: limit_transaction
-- Frees the locks of a frozen worker, and of a statement that runs on after its socket was cut.
select set_config('statement_timeout', %(timeout_ms)s, true),
       set_config('idle_in_transaction_session_timeout', %(timeout_ms)s, true),
       -- The handler's own timeout applies, not the application's.
       case when current_setting('transaction_timeout', true) <> '0' then set_config('transaction_timeout', '0', true) end
