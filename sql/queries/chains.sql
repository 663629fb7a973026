-- name: begin_run
select chain_id, rowcast.count_in_chain(chain_id, %(begun)s, 0, %(most)s)
from rowcast.chain_of(%(event_id)s) chain_id

-- name: queue_runs
-- Counts a run for each flow and function that listens for this bus event. Their filters are not tried.
select rowcast.count_in_chain(%(chain_id)s, 0, count(*)::integer, %(most)s)
from rowcast.subscribers s
where (s.store_id = %(store_id)s or s.store_id is null) and s.kind in ('flow', 'function')
  and s.bus_topic = %(topic)s and s.enabled and s.deleted_at is null
  and exists (select from unnest(s.topics) pattern where %(type)s like replace(pattern, '*', '%%'))

-- name: add_transaction
select rowcast.add_to_chain(%(chain_id)s, %(transaction_id)s::xid8)
