-- noted_store(key) -> text
-- The store that this transaction noted for a deleted parent, or null. The table is usually empty when its statistics
-- are taken, so the planner must be kept from scanning it once for each child of a large cascade.
create or replace function rowcast.noted_store(key text) returns text
language plpgsql set enable_seqscan = off as $$
declare
    store text;
begin
    select store_id into store from rowcast.deleted_parents
    where transaction_id = pg_current_xact_id() and key_hash = sha256(convert_to(key, 'SQL_ASCII'));
    return store;
end
$$;
