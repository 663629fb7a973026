-- unalias(type) -> boolean
-- Removes an alias, and says whether there was one. Its past events stay.
create or replace function rowcast.unalias(type text) returns boolean
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    delete from rowcast.aliases a where a.type = unalias.type;
    return found;
end
$$;
