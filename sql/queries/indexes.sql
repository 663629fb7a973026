-- name: ready
select array(select name from rowcast.background_indexes where is_ready)

-- name: take_turn
-- The lock lasts as long as the session, so it also outlives a killed worker whose build the server is still running.
-- A build uses one core, and leaves the others to the application.
select pg_try_advisory_lock(1919907683, 1021), set_config('max_parallel_maintenance_workers', '0', false)

-- name: unbuilt
-- A concurrent build that was interrupted leaves an invalid index, which has to be dropped first.
select name, format('drop index concurrently if exists rowcast.%I', name) as drop_statement,
       format('create index concurrently %I on rowcast.%I %s', name, table_name, definition) as create_statement
from rowcast.background_indexes where not is_ready

-- name: progress
-- The server shows a build's progress only to the role that runs it, and to monitoring roles.
select w.name, w.purpose, to_regclass('rowcast.' || w.name) is not null as was_begun, p.phase,
       nullif(p.current_locker_pid, 0) as waits_for_process,
       (100 * coalesce(p.tuples_done::float8 / nullif(p.tuples_total, 0), p.blocks_done::float8 / nullif(p.blocks_total, 0)))::integer
           as percent,
       exists (
           select from pg_locks l
           where l.locktype = 'advisory' and (l.classid, l.objid) = (1919907683, 1021)
             and l.database = (select oid from pg_database where datname = current_database())) as has_builder
from rowcast.background_indexes w
left join pg_stat_progress_create_index p
    on p.datname = current_database() and p.index_relid = to_regclass('rowcast.' || w.name)
where not w.is_ready order by w.name
