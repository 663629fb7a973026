-- note_key_change() -> trigger
-- Makes matchers load the routes of subscriptions with `deleteOldKeys` again, as those hold `key_columns`.
create or replace function rowcast.note_key_change() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    insert into rowcast.change_feed (kind, store_id, subscriber_id)
    select 'routes', store_id, id from rowcast.subscribers where delete_old_keys and deleted_at is null;
    return null;
end
$$;
