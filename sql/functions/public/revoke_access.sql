-- revoke_access(role) -> void
-- Takes back every level that grant_access gave the role. Its tables stay tracked.
create or replace function rowcast.revoke_access(role text) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    grantee constant regrole := rowcast.role_named(role);
    privilege text;
begin
    if grantee = rowcast.role_named(current_user) then
        perform rowcast.refuse('role', format('%s owns Rowcast, and needs its access', grantee));
    end if;
    for privilege in select rowcast.access_objects('admin') union all select 'all on rowcast.access_levels' loop
        execute format('revoke %s from %s', privilege, grantee);
    end loop;
    perform rowcast.share_capture(id, rowcast.tracked_relation(id))
    from (select id from rowcast.trackings order by id for update) locked;
end
$$;
