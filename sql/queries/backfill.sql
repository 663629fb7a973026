-- name: estimate
-- The planner's count is good enough for a progress bar, and costs no scan.
select sum(reltuples)::bigint from pg_class
where relkind = 'r' and reltuples > 0
  and oid in (select %(table)s::regclass union select relid from pg_partition_tree(%(table)s::regclass))

-- name: begin
insert into rowcast.backfills as b (relation, key, started_after)
select %(table)s::regclass, order_by, (select last_id from rowcast.log_head) from rowcast.plan_backfill(%(table)s::regclass)
on conflict (relation) do update
set key = excluded.key, last_key = null, row_count = 0, finished_at = null, started_after = excluded.started_after
where %(restart)s or (b.key <> excluded.key and b.finished_at is null)

-- name: position
-- The lock makes two backfills of one table take turns.
select last_key, row_count, finished_at is not null as finished
from rowcast.backfills where relation = %(table)s::regclass for update

-- name: limit_waiting
select set_config('lock_timeout', %(lock_ms)s::text, true), set_config('statement_timeout', %(batch_ms)s::text, true)

-- name: record_batch
update rowcast.backfills b
set last_key = coalesce(batch.last_key, b.last_key), row_count = b.row_count + batch.row_count,
    finished_at = case when batch.row_count = 0 then now() end,
    finished_runs = b.finished_runs || case when batch.row_count = 0 and b.started_after is not null
        then jsonb_build_object('started_after', b.started_after, 'finished_at', clock_timestamp()) else '[]' end
from rowcast.backfill_batch(%(table)s::regclass, %(after)s::text[], %(size)s::integer) batch
where b.relation = %(table)s::regclass
returning b.last_key, b.row_count, b.finished_at is not null as finished
