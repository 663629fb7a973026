-- note_routing_change() -> trigger
-- Tells the matcher that the routes of a row's store, or of every store, are out of date.
create or replace function rowcast.note_routing_change() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    insert into rowcast.routing_changes (store_id) values (to_jsonb(coalesce(new, old)) ->> 'store_id');
    return null;
end
$$;
