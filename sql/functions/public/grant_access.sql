-- grant_access(role, level) -> void
-- Lets a role 'read', 'emit', or as 'admin' use the whole SQL interface, in every store. Levels add up.
create or replace function rowcast.grant_access(role text, level text) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    grantee constant regrole := rowcast.role_named(role);
    privilege text;
begin
    if level is null or level not in ('read', 'emit', 'admin') then
        perform rowcast.refuse('level', format('%L is not a level of access', level), 'The levels are read, emit and admin.');
    end if;
    for privilege in select rowcast.access_objects(level) loop
        execute format('grant %s to %s', privilege, grantee);
    end loop;
    perform rowcast.share_capture(id, rowcast.tracked_relation(id))
    from (select id from rowcast.trackings order by id for update) locked;
end
$$;
