-- Advisory locks in Rowcast's class, 1919907683: 1 is the doorbell, 2 the elected listener, 3 the running matcher.

-- name: prepare_session
-- Whatever defaults the application has given its database or role. A batch that can't finish within its
-- timeout would be tried for ever, and one that is sent before it is durable could come back under new ids.
select set_config('statement_timeout', '0', false), set_config('lock_timeout', '0', false),
       set_config('idle_session_timeout', '0', false),
       set_config('default_transaction_isolation', 'read committed', false),
       set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'local'), false)

-- name: prepare_job_connection
-- With a queue's stale statistics, each fetch would otherwise sort every waiting job.
set enable_seqscan = off;
set enable_bitmapscan = off;
set enable_sort = off;
set jit = off;
set search_path = rowcast;
set synchronous_commit = off;

-- name: fetch_job
-- Rowcast's jobs have no locks and are never scheduled for later.
update procrastinate_jobs set status = 'doing', worker_id = %(worker_id)s
where id = (select id from procrastinate_jobs where status = 'todo' and queue_name = any (%(queues)s)
            order by priority desc, id limit 1 for update skip locked)
returning *

-- name: stand_for_election
-- The timeout makes a frozen listener give up its locks.
select pg_try_advisory_lock(1919907683, 2), set_config('idle_session_timeout', '10s', false)

-- name: listen_for_writes
listen rowcast_inbox

-- name: matcher_is_running
select not pg_try_advisory_xact_lock_shared(1919907683, 3)

-- name: try_to_sleep
-- Fails while a writer that will not ring is in flight, and wherever writers never ring.
select case when current_setting('max_prepared_transactions') = '0'
             and lower(coalesce(current_setting('rowcast.notify', true), '')) not in ('off', 'false', 'no', '0')
       then pg_try_advisory_lock(1919907683, 1) else false end

-- name: wake_up
select pg_advisory_unlock(1919907683, 1)

-- name: defer_match
select rowcast.wake_matcher()

-- name: become_matcher
select case when pg_try_advisory_lock(1919907683, 3)
       then set_config('idle_session_timeout', '10s', false) is not null else false end

-- name: resign_as_matcher
select pg_advisory_unlock(1919907683, 3), set_config('idle_session_timeout', '0', false)

-- name: what_to_match
select * from rowcast.what_to_match()

-- name: wake_all
select rowcast.wake_subscribers(array(select rowcast.owed_subscribers())) where not rowcast.is_restored()

-- name: abandon_orphans
select rowcast.abandon_orphans()
