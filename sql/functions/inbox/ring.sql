-- ring() -> void
-- Wakes the matcher if it sleeps. Committing a NOTIFY takes a server-wide lock, so writers send one only when
-- the listener holds the advisory lock. Holding it shared keeps the listener awake until this transaction ends.
create or replace function rowcast.ring() returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    if not pg_try_advisory_xact_lock_shared(1919907683, 1)
        -- A transaction that has notified can't be prepared.
        and current_setting('max_prepared_transactions') = '0'
        and lower(coalesce(current_setting('rowcast.notify', true), '')) not in ('off', 'false', 'no', '0')
    then
        perform pg_notify('rowcast_inbox', '');
    end if;
end
$$;
