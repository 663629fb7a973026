-- name: undo_application_defaults
-- The ids differ behind a pooler, whose sessions are shared with the application and must stay as they are.
-- Stale statistics can make a query of a millisecond look costly enough for JIT, which takes hundreds.
select set_config('default_transaction_isolation', 'read committed', false),
       set_config('idle_session_timeout', '0', false), set_config('jit', 'off', false),
       case when current_setting('transaction_timeout', true) <> '0' then set_config('transaction_timeout', '0', false) end
where pg_backend_pid() = %(backend_pid)s

-- name: has_transaction_timeout
select current_setting('transaction_timeout') <> '0'

-- name: lift_transaction_timeout
set local transaction_timeout = 0

-- name: prefer_indexes
-- A plan that can't avoid a table scan then looks costly enough for JIT, so that is off too.
select set_config(name, 'off', true) from unnest('{enable_seqscan,jit}'::text[]) name
