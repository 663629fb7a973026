-- lock_subscribers(store) -> void
-- Makes rivals that add a subscriber to this store wait for this transaction, so that names and the limit hold.
create or replace function rowcast.lock_subscribers(store text) returns void
language sql set search_path = pg_catalog, pg_temp as $$
    insert into rowcast.subscriber_turns values (store)
    on conflict (store_id) do update set store_id = excluded.store_id
$$;
