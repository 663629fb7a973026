-- unexpose(type) -> boolean
-- Stops making a public event, and says whether it was exposed. Its past events stay.
create or replace function rowcast.unexpose(type text) returns boolean
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    delete from rowcast.exposures e where e.type = unexpose.type;
    return found;
end
$$;
