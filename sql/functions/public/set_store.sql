-- set_store(store) -> void
-- Names the store of this transaction's events. Null goes back to `default`.
create or replace function rowcast.set_store(store text) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    if octet_length(store) > 200 then
        raise invalid_parameter_value using message = 'A store id is at most 200 bytes long', column = 'store';
    end if;
    perform set_config('rowcast.store', coalesce(store, ''), true);
end
$$;
