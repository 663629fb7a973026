-- mute_proof() -> text
-- The value of the setting rowcast.muted that silences this transaction, and no other.
create or replace function rowcast.mute_proof() returns text
language sql set search_path = pg_catalog, pg_temp as $$
    select encode(sha256(uuid_send(key) || xid8send(pg_current_xact_id()) || timestamptz_send(now())), 'hex')
    from rowcast.mute_key
$$;
