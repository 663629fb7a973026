-- check_owner(relation, role) -> void
-- Refuses a role that can't act as the table's owner.
create or replace function rowcast.check_owner(relation regclass, role name) returns void
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
begin
    if relation is null or not exists (select from pg_class where oid = relation) then
        raise undefined_table using message = 'There is no such table';
    elsif not pg_has_role(role, (select relowner from pg_class where oid = relation), 'member') then
        raise insufficient_privilege using
            message = format('Only the owner of %s can track or untrack it', relation),
            hint = format('Connect as %1$s, after select rowcast.grant_access(%1$L, ''admin'').',
                          (select relowner::regrole from pg_class where oid = relation));
    end if;
end
$$;
