-- Advisory locks in Rowcast's class, 1919907683: 1 is the doorbell, and 4 the elected listener.
-- A process of release 1.0 may hold 2 and 3.

-- name: announce_backlog
notify rowcast_backlog

-- name: stand_for_election
select pg_try_advisory_lock(1919907683, 4)

-- name: become_listener
-- The timeout makes a frozen listener give up its locks.
set idle_session_timeout = '10s';
listen rowcast_inbox

-- name: try_to_sleep
-- Gives false while a writer that skipped its NOTIFY is still in its transaction, and always where writers never
-- notify.
select case when current_setting('max_prepared_transactions') = '0'
             and lower(coalesce(current_setting('rowcast.notify', true), '')) not in ('off', 'false', 'no', '0')
       then pg_try_advisory_lock(1919907683, 1) else false end

-- name: wake_up
select pg_advisory_unlock(1919907683, 1)
