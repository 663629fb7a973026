-- check_store_takes() -> trigger
-- Refuses a new token, subscription or flow in a store that is being deleted, and a token for a store that it must not reach.
create or replace function rowcast.check_store_takes() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    if tg_table_name = 'tokens' then
        if new.store_id = rowcast.operators_store() then
            perform rowcast.refuse('storeId', format('Only operators reach the store %L, so it can have no token', new.store_id));
        elsif new.store_id = 'unassigned' and 'portal' = any (new.scopes) then
            -- A customer who picks this name for an account would read the others' rows.
            perform rowcast.refuse(
                'storeId', 'The store ''unassigned'' gets any customer''s rows whose store is unknown, so it can have no portal token',
                'Give this customer another id.');
        end if;
    end if;
    -- The lock waits for a deletion that is just beginning.
    perform from rowcast.stores where id = new.store_id for key share;
    if exists (select from rowcast.store_deletions where store_id = new.store_id) then
        perform rowcast.refuse('store', format('The store %L is being deleted', new.store_id), 'Try again when it has gone.');
    end if;
    return new;
end
$$;
