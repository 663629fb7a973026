-- name: prepare
select set_config('search_path', 'pg_catalog, pg_temp', true), pg_advisory_xact_lock(1919907683, 1000)

-- name: dependents
-- What a cascading drop would take along that isn't Rowcast's. Ours is whatever lies in the schema, its parts,
-- the triggers that `track` puts on tables, and the copies of its marks that CREATE TABLE ... LIKE makes.
with recursive ours (classid, objid) as (
    select classid, objid from pg_depend
    where refclassid = 'pg_namespace'::regclass and refobjid = to_regnamespace('rowcast')
    union
    select 'pg_trigger'::regclass::oid, oid from pg_trigger where starts_with(tgname, '!rowcast')
    union
    select d.classid, d.objid
    from pg_type t join pg_depend d on d.refclassid = 'pg_type'::regclass and d.refobjid = t.oid
    where t.typnamespace = to_regnamespace('rowcast') and t.typname ~ '^mark_\d+$' and d.classid = 'pg_statistic_ext'::regclass
    union
    select d.classid, d.objid
    from pg_depend d join ours on (d.refclassid, d.refobjid) = (ours.classid, ours.objid)
    where d.deptype in ('a', 'i')
)
select distinct regexp_replace(pg_describe_object(d.classid, d.objid, d.objsubid), '^rule _RETURN on ', '')
from pg_depend d join ours on (d.refclassid, d.refobjid) = (ours.classid, ours.objid)
where (d.classid, d.objid) not in (select * from ours)
union
-- A role named rowcast puts its own tables into the schema without meaning to.
select o.type || ' ' || o.identity
from pg_depend d, pg_identify_object(d.classid, d.objid, 0) o, rowcast.schema_state
where d.refclassid = 'pg_namespace'::regclass and d.refobjid = 'rowcast'::regnamespace
    and o.type in ('table', 'view', 'materialized view', 'function', 'procedure')
    and o.identity <> all (objects) and o.identity !~ '^rowcast\.(capture|column_rules)_\d+\(\)$'
union
-- Postgres records no dependency for a body given as text. It would survive, and fail in the application.
select pg_describe_object('pg_proc'::regclass, oid, 0) from pg_proc
where pronamespace <> to_regnamespace('rowcast') and prosrc ~* '(^|[^\w''])"?rowcast"?\.'
order by 1

-- name: remove
do $$
declare
    earlier_grantees constant text[] := (select s.earlier_grantees from rowcast.schema_state s);
    step text;
begin
    -- This lock blocks no reader or writer, so it can wait the second that autovacuum takes to yield.
    perform set_config('lock_timeout', '2s', true);
    for step in
        select format('lock table %s in share update exclusive mode', oid::regclass) from pg_class
        where relkind in ('r', 'p') and pg_has_role(relowner, 'usage') and (
            relnamespace = 'rowcast'::regnamespace
            or oid in (select tgrelid from pg_trigger where starts_with(tgname, '!rowcast')))
    loop
        execute step;
    end loop;
    -- The application waits behind the locks that follow. Giving up well before Postgres looks for a
    -- deadlock means that the application's transaction is not chosen as the victim.
    perform set_config('lock_timeout', '200ms', true);
    -- Triggers go first, so that users' tables are locked before the inbox, as writers lock them.
    execute coalesce((
        select 'drop function ' || string_agg(distinct tgfoid::regprocedure::text, ', ') || ' cascade'
        from pg_trigger join pg_proc p on p.oid = tgfoid
        where starts_with(tgname, '!rowcast') and pronamespace = 'rowcast'::regnamespace), 'select');
    if earlier_grantees is null then
        drop schema rowcast cascade;
        return;
    end if;
    -- The schema was there before Rowcast, so it stays, empty and with the grants that it had.
    loop
        select format('drop %s %s cascade', regexp_replace(o.type, '^composite | object$', ''), o.identity) into step
        from pg_depend d, pg_identify_object(d.classid, d.objid, 0) o
        where d.refclassid = 'pg_namespace'::regclass and d.refobjid = 'rowcast'::regnamespace and d.deptype = 'n'
        order by o.type = 'sequence', d.objid
        limit 1;
        exit when not found;
        execute step;
    end loop;
    for step in
        select distinct format('revoke all on schema rowcast from %s', coalesce(nullif(grantee, 0)::regrole::text, 'public'))
        from pg_namespace, aclexplode(nspacl)
        where nspname = 'rowcast' and grantee <> nspowner and grantee::regrole::text <> all (earlier_grantees)
    loop
        execute step;
    end loop;
end
$$
