-- begin_store_deletion(store) -> boolean
-- Ends a store's tokens and subscribers at once, and leaves the rest to delete_store_rows and finish_store_deletion.
-- False if there is no such store.
create or replace function rowcast.begin_store_deletion(store text) returns boolean
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    -- This waits for transactions that are adding a token or a subscriber, so that the statements below see theirs.
    perform from rowcast.stores where id = store for update;
    if not found then
        return false;
    end if;
    insert into rowcast.store_deletions (store_id) values (store) on conflict do nothing;
    delete from rowcast.tokens where store_id = store;
    update rowcast.subscribers set deleted_at = now() where store_id = store and deleted_at is null;
    return true;
end
$$;
