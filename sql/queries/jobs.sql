-- name: prepare_session
-- These override any defaults that the application has given its database or role. A batch that can't finish
-- within a timeout would be tried for ever, and one that is sent before it is durable could come back under new ids.
select set_config('statement_timeout', '0', false), set_config('lock_timeout', '0', false),
       set_config('idle_session_timeout', '0', false), set_config('jit', 'off', false),
       set_config('default_transaction_isolation', 'read committed', false),
       set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'local'), false),
       case when current_setting('transaction_timeout', true) <> '0' then set_config('transaction_timeout', '0', false) end

-- name: prepare_job_connection
-- procrastinate names its tables without a schema. Jobs are only wake-ups, so they needn't be durable.
set search_path = rowcast;
set synchronous_commit = off;

-- name: follow_clock
select * from rowcast.follow_clock(%(expected)s::timestamptz, %(known_steps)s::bigint)

-- name: abandon_orphans
select rowcast.abandon_orphans()

-- name: connection_limit
-- The most connections that this role may hold in this database, or null where only the server limits them.
select least(nullif(rolconnlimit, -1), nullif(datconnlimit, -1)) from pg_roles, pg_database
where rolname = session_user and not rolsuper and datname = current_database()
