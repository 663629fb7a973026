-- Installs or upgrades schema rowcast. It is one statement, so it is atomic under any migration tool, and
-- it can be run again, or twice at once. The values in braces are filled in by `rowcast migrate`.
do $rowcast$
declare
    this_release constant text := {release};
    this_queue_version constant text := {queue_version};
    this_queue_checksum constant text := {queue_checksum};
    this_code_checksum constant text := {code_checksum};
    migration_names constant text[] := {migration_names};
    migration_texts constant text[] := {migration_texts};
    queue_text constant text := {queue_text};
    code_texts constant text[] := {code_texts};
    borrowed_settings constant text[] := array[
        'search_path', 'client_min_messages', 'lock_timeout', 'check_function_bodies', 'role'];
    callers_values constant text[] := array(select current_setting(name) from unnest(borrowed_settings) name);
    list_objects constant text := $list$
        select array(select (pg_identify_object(classid, objid, 0)).identity from pg_depend
                     where refclassid = 'pg_namespace'::regclass and refobjid = 'rowcast'::regnamespace) $list$;
    objects_before text[];
    objects_after text[];
    home oid;
    owner name;
    state record;
    changed boolean := false;
    step text;
begin
    perform set_config('search_path', 'pg_catalog, pg_temp', true), set_config('client_min_messages', 'warning', true);
    if current_setting('server_version_num')::integer < 140000 then
        raise exception using errcode = 'RC001', message = format(
            'Rowcast needs PostgreSQL 14 or newer, and this server runs %s.', current_setting('server_version'));
    elsif pg_is_in_recovery() then
        raise exception using errcode = 'RC001', message =
            'This server is a standby, which is read-only. Connect to the primary.';
    end if;

    -- Only another migration can hold this lock, and waiting for it blocks nobody else, so there is no timeout.
    perform set_config('lock_timeout', '0', true);
    perform pg_advisory_xact_lock(1919907683, 1000);
    -- A statement that waits for a table makes the application's writes wait behind it, so give up early. Two
    -- seconds are enough for autovacuum, which releases a table after one.
    perform set_config('lock_timeout', '2s', true);
    -- Functions are made in the order of their names, and may call later ones.
    perform set_config('check_function_bodies', 'off', true);

    select oid into home from pg_namespace where nspname = 'rowcast';
    select pg_get_userbyid(relowner) into owner from pg_class where relnamespace = home and relname = 'schema_state';

    if owner is null then
        if home is null and not has_database_privilege(current_database(), 'create') then
            raise exception using errcode = 'RC001', message = format(
                'Role %1$I may not create a schema in database %2$I. Have an administrator run: '
                'create schema rowcast authorization %1$I', current_user, current_database());
        elsif not (select pg_has_role(nspowner, 'usage') from pg_namespace where oid = home) then
            raise exception using errcode = 'RC001', message = format(
                'Role %1$I does not own schema rowcast. Have an administrator run: '
                'alter schema rowcast owner to %1$I', current_user);
        elsif exists (select from pg_depend where refclassid = 'pg_namespace'::regclass and refobjid = home and deptype = 'n') then
            raise exception using errcode = 'RC001', message =
                'Schema rowcast holds objects that Rowcast did not make. Move them to another schema first.';
        elsif home is null then
            create schema rowcast;
        end if;
        create table rowcast.migrations (name text primary key, applied_at timestamptz not null default now());
        create table rowcast.schema_state (
            only_row boolean primary key default true check (only_row),
            release text not null,
            code_checksum text,
            queue_version text,
            queue_checksum text,
            -- What migrations have made, so that uninstalling can tell it from anything else in the schema.
            objects text[] not null default array['rowcast.migrations', 'rowcast.schema_state'],
            -- Who could use the schema before the first migration, for uninstalling. Null if Rowcast made it.
            earlier_grantees text[]
        );
        insert into rowcast.schema_state (release, earlier_grantees)
        values (this_release, (
            select array(select grantee::regrole::text from aclexplode(coalesce(nspacl, acldefault('n', nspowner))))
            from pg_namespace where oid = home));
    elsif not pg_has_role(owner, 'member') then
        raise exception using errcode = 'RC001', message = format(
            'Rowcast was installed by role %I. Connect as that role, not as %I.', owner, current_user);
    else
        -- The trigger runs with its owner's rights, so an administrator's upgrade must not become the owner.
        perform set_config('role', owner, true);
    end if;

    -- A schema-only dump or a test cleaner leaves the tables without their rows. The function applied_migrations
    -- survives both. Release 1.0 did not have it, and had the migrations before 0010.
    if owner is not null and not exists (select from rowcast.migrations) then
        if to_regproc('rowcast.applied_migrations') is null then
            insert into rowcast.migrations (name) select name from unnest(migration_names) name where name < '0010';
        else
            insert into rowcast.migrations (name) select unnest(rowcast.applied_migrations());
        end if;
    end if;
    if not exists (select from rowcast.schema_state) then
        execute list_objects into objects_before;
        -- Anything in the schema that this script never names is the user's, and uninstalling must not drop it.
        insert into rowcast.schema_state (release, objects)
        select this_release, array(
            select o from unnest(objects_before) o
            where split_part(o, '(', 1) in (select m[1] from regexp_matches(script, 'rowcast[.][a-z0-9_]+', 'g') m)
               or starts_with(o, 'rowcast.procrastinate_')
               or o in ('rowcast.migrations', 'rowcast.schema_state', 'rowcast.applied_migrations()'))
        from array_to_string(migration_texts || code_texts, ' ') script;
    end if;

    select * into strict state from rowcast.schema_state;
    if string_to_array(state.release, '.')::integer[] > string_to_array(this_release, '.')::integer[]
        or exists (select from rowcast.migrations where name <> all (migration_names))
    then
        raise exception using errcode = 'RC001', message = format(
            'The database was migrated by a newer Rowcast (%s) than this one (%s). Upgrade Rowcast here.',
            state.release, this_release);
    end if;

    execute list_objects into objects_before;

    -- Jobs are only wake-ups, so another version of the queue replaces the old one instead of migrating it.
    if state.queue_checksum is distinct from this_queue_checksum then
        for step in
            select format('drop %s if exists %s cascade', replace(o.type, 'composite ', ''), o.identity)
            from pg_depend d, pg_identify_object(d.classid, d.objid, 0) o
            where d.refclassid = 'pg_namespace'::regclass and d.refobjid = 'rowcast'::regnamespace
                and starts_with(o.identity, 'rowcast.procrastinate_') and o.type <> 'sequence'
        loop
            execute step;
        end loop;
        perform set_config('search_path', 'rowcast, pg_temp', true);
        execute queue_text;
        perform set_config('search_path', 'pg_catalog, pg_temp', true);
        changed := true;
    end if;

    for n in 1 .. cardinality(migration_names) loop
        continue when exists (select from rowcast.migrations where name = migration_names[n]);
        execute migration_texts[n];
        insert into rowcast.migrations (name) values (migration_names[n]);
        changed := true;
    end loop;

    if changed or state.code_checksum is distinct from this_code_checksum or state.release <> this_release then
        execute format(
            'create or replace function rowcast.applied_migrations() returns text[] language sql immutable as %L',
            format('select %L::text[]', migration_names));
        foreach step in array code_texts loop
            execute step;
        end loop;
        execute list_objects into objects_after;
        update rowcast.schema_state
        set release = this_release, code_checksum = this_code_checksum,
            queue_version = this_queue_version, queue_checksum = this_queue_checksum,
            objects = array(select o from unnest(objects_after) o where o = any (objects) or o <> all (objects_before))
        where only_row;
    end if;

    if to_regproc('rowcast.restore_missing_rows') is not null then
        perform rowcast.restore_missing_rows();
    end if;

    -- The caller's transaction may go on with migrations of its own.
    perform set_config(name, value, true) from unnest(borrowed_settings, callers_values) s (name, value);
end
$rowcast$;
