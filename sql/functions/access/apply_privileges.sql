-- apply_privileges() -> void
-- Closes the schema to PUBLIC, whom Postgres lets call any new function, procrastinate's included. Then it gives
-- each role whatever its levels open in this version, which views/access_rules.sql lists.
create or replace function rowcast.apply_privileges() returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    revoke all on all routines in schema rowcast from public;
    revoke all on all tables in schema rowcast from public;
    revoke all on all sequences in schema rowcast from public;
    grant usage on schema rowcast to public;
    grant execute on function rowcast.set_actor(text, text), rowcast.set_store(text), rowcast.set_context(jsonb) to public;

    perform rowcast.grant_access(r.rolname, a.attname)
    from pg_attribute a, aclexplode(a.attacl) acl join pg_roles r on r.oid = acl.grantee
    where a.attrelid = 'rowcast.access_levels'::regclass;
end
$$;
