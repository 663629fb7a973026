-- mute_proof() -> text
-- The value that `mute` gives the setting rowcast.muted. Any user can change a setting, so this one is a hash of a
-- secret and the transaction's id: it can't be guessed, or reused in another transaction.
create or replace function rowcast.mute_proof() returns text
language sql set search_path = pg_catalog, pg_temp as $$
    select encode(sha256(uuid_send(key) || xid8send(pg_current_xact_id()) || timestamptz_send(now())), 'hex')
    from rowcast.mute_key
$$;
