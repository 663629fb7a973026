-- share_capture(tracking_id, relation) -> void
-- Writers need no privilege on a trigger function, but whoever makes the trigger or a later partition does. So it
-- goes to those who may track, and to a partitioned table's owner. Any other grant would only hinder DROP ROLE.
-- The relation is null once the table is gone. The caller holds the lock on the tracking's row.
create or replace function rowcast.share_capture(tracking_id integer, relation regclass) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    capture constant oid := to_regproc('rowcast.capture_' || tracking_id);
    statement text;
begin
    for statement in
        with wanted (role) as (
            select grantee from pg_proc, aclexplode(proacl) where oid = 'rowcast.save_tracking'::regproc and grantee <> 0
            union select relowner from pg_class where oid = relation and relkind = 'p'
        ), granted (role) as (
            select grantee from pg_proc, aclexplode(coalesce(proacl, acldefault('f', proowner))) where oid = capture
        )
        select format(
            case when wanted.role is null then 'revoke all on function %s() from %s' else 'grant execute on function %s() to %s' end,
            capture::regproc, case role when 0 then 'public' else role::regrole::text end)
        from wanted full join granted using (role)
        where (wanted.role is null or granted.role is null) and role <> (select proowner from pg_proc where oid = capture)
    loop
        execute statement;
    end loop;
end
$$;
