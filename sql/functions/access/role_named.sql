-- role_named(role) -> regrole
-- The role of that name, given as it is or as SQL would spell it.
create or replace function rowcast.role_named(role text) returns regrole
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
declare
    named constant regrole := (
        select oid from pg_roles
        where role in (rolname::text, '"' || replace(rolname, '"', '""') || '"') or rolname::text = lower(role)
        order by rolname::text = role desc limit 1);
begin
    if named is null then
        perform rowcast.refuse('role', format('There is no role %L', role));
    end if;
    return named;
end
$$;
