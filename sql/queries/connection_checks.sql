-- name: server
select pg_is_in_recovery() as is_standby,
    current_setting('transaction_read_only') = 'on' as is_read_only,
    format('%s %s', extract(epoch from pg_postmaster_start_time()), current_database()) as identity

-- name: backend
select pg_backend_pid()
