-- guard_credentials() -> trigger
-- Credentials must be given again when the host changes, which `subscribe` has no way to do.
create or replace function rowcast.guard_credentials() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    if substring(new.url from '^[^/]*//[^/?#]*') is distinct from substring(old.url from '^[^/]*//[^/?#]*') then
        perform rowcast.refuse(
            'url', 'This subscription has credentials for its present host. Change the host through the API, and give them again');
    end if;
    return new;
end
$$;
