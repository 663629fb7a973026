-- ring() -> void
-- Wakes the matcher if it is asleep. Committing a NOTIFY takes a server-wide lock, so a writer sends one only when it
-- must. The listener holds this advisory lock exclusively while it sleeps. A writer that gets the lock in shared mode
-- knows that the listener is awake, and keeps it from sleeping until this transaction ends.
create or replace function rowcast.ring() returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    if not pg_try_advisory_xact_lock_shared(1919907683, 1)
        -- PREPARE TRANSACTION fails after a NOTIFY.
        and current_setting('max_prepared_transactions') = '0'
        and lower(coalesce(current_setting('rowcast.notify', true), '')) not in ('off', 'false', 'no', '0')
    then
        perform pg_notify('rowcast_inbox', '');
    end if;
end
$$;
