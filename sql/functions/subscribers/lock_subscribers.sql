-- lock_subscribers(store) -> void
-- Makes other transactions that add a subscriber to this store wait for this one, so that names stay unique and the
-- store's limit holds.
create or replace function rowcast.lock_subscribers(store text) returns void
language sql set search_path = pg_catalog, pg_temp as $$
    insert into rowcast.subscriber_turns values (store)
    on conflict (store_id) do update set store_id = excluded.store_id
$$;
