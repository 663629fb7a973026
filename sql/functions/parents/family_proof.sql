-- family_proof(family) -> bytea
-- Shows that Rowcast's owner worked this family out in this transaction. A backfill passes its family through its
-- caller, who could otherwise make Rowcast's owner read any column as a store.
create or replace function rowcast.family_proof(family rowcast.family) returns bytea
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
begin
    return (select sha256(uuid_send(key) || sha256(timestamptz_send(now()) || record_send(family))) from rowcast.mute_key);
end
$$;
