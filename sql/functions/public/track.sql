-- track(relation, resource, key, exclude, redact, ignore, store_column, number_column, name_column, strict, include, show,
--     store_via) -> text
-- Records an event for every write to the table from now on, and returns its resource. Calling it again replaces
-- the options, and mends the triggers. It runs as its caller, who must own the table.
--
-- While it waits for its lock, the application's writes wait behind it, so it gives up after two seconds. That is long
-- enough for autovacuum, which releases the table after one.
create or replace function rowcast.track(
    relation regclass, resource text default null, key text[] default null, exclude text[] default null,
    redact text[] default null, ignore text[] default null, store_column text default null,
    number_column text default null, name_column text default null, strict boolean default false,
    include text[] default null, show text[] default null, store_via text default null
) returns text
language plpgsql set search_path = pg_catalog, pg_temp set lock_timeout = '2s' as $$
declare
    statements text[];
    statement text;
begin
    perform rowcast.check_owner(relation, current_user);
    if exists (select from pg_class where oid = relation and relkind in ('r', 'p')) then
        execute format('lock table %s in share row exclusive mode', relation);
    end if;
    select * into resource, statements from rowcast.save_tracking(
        relation, resource, key, exclude, redact, ignore, store_column, number_column, name_column, "strict", include, show,
        store_via);
    foreach statement in array statements loop
        execute statement;
    end loop;
    perform rowcast.check_family(relation);
    return resource;
exception when lock_not_available then
    raise lock_not_available using
        message = format('Gave up waiting for a lock on %s, which another transaction is using', relation),
        hint = 'Nothing has changed. Try again when that transaction has ended.';
end
$$;
