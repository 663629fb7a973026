-- name: undo_application_defaults
-- The ids differ behind a pooler, whose sessions are shared with the application and must stay as they are.
-- Stale statistics can make a query of a millisecond look dear enough to compile, which takes hundreds.
select set_config('default_transaction_isolation', 'read committed', false),
       set_config('idle_session_timeout', '0', false), set_config('jit', 'off', false)
where pg_backend_pid() = %(backend_pid)s

-- name: prefer_indexes
-- A plan that can't avoid a table scan then looks dear enough to compile.
select set_config(name, 'off', true) from unnest('{enable_seqscan,jit}'::text[]) name
