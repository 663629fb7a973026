-- count_lost_events(how_many) -> void
-- Counts events that could not be recorded although their write goes on. It never fails that write: if even the
-- sequence can't be advanced, the caller's warning is the only trace.
create or replace function rowcast.count_lost_events(how_many integer) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    perform nextval('rowcast.lost_events') from generate_series(1, how_many);
exception when others then
    null;
end
$$;
