-- note_routing_change() -> trigger
-- Tells the matcher that its compiled routes are out of date.
create or replace function rowcast.note_routing_change() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    insert into rowcast.routing_changes default values;
    return null;
end
$$;
