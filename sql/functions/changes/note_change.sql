-- note_change() -> trigger
-- Adds a row to the change feed for an edited subscriber, alias, store or named secret.
create or replace function rowcast.note_change() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    case tg_table_name
    when 'subscribers' then
        -- A function can move from one store to another, which changes the routes of both.
        insert into rowcast.change_feed (kind, store_id, subscriber_id)
        select 'routes', new.store_id, new.id union select 'routes', old.store_id, old.id where tg_op = 'UPDATE';
    when 'aliases' then
        insert into rowcast.change_feed (kind) values ('routes');
    when 'stores' then
        insert into rowcast.change_feed (kind, store_id) values ('sending', new.id);
    when 'secrets' then
        insert into rowcast.change_feed (kind, store_id) values ('sending', coalesce(new.store_id, old.store_id));
    end case;
    return null;
end
$$;
