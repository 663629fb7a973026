-- Run last by every migration. Postgres lets PUBLIC call any new function, procrastinate's included.
revoke all on all routines in schema rowcast from public;
revoke all on all tables in schema rowcast from public;
revoke all on all sequences in schema rowcast from public;
grant usage on schema rowcast to public;
grant execute on function rowcast.set_actor(text, text), rowcast.set_store(text) to public;

-- Roles get whatever this version has added to their levels. views/access_rules.sql lists what each opens.
select rowcast.grant_access(r.rolname, a.attname)
from pg_catalog.pg_attribute a, pg_catalog.aclexplode(a.attacl) acl join pg_catalog.pg_roles r on r.oid = acl.grantee
where a.attrelid = 'rowcast.access_levels'::pg_catalog.regclass;
