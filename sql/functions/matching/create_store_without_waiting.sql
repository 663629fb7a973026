-- create_store_without_waiting(id) -> void
-- Makes a store on its first event. An application's open transaction may be making the same one, and the
-- matcher must not wait for that: housekeeping makes the store later if that transaction rolls back.
create or replace function rowcast.create_store_without_waiting(id text) returns void
language plpgsql set search_path = pg_catalog, pg_temp set lock_timeout = '20ms' as $$
begin
    insert into rowcast.stores (id, name) values ($1, $1);
exception when unique_violation or lock_not_available then
    null;
end
$$;
