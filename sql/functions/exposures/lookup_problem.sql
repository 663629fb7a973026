-- lookup_problem(exposure) -> (message, hint)
-- Why the exposure's view can't be read as it was declared, or nulls. `current_user` must be Rowcast's owner.
create or replace function rowcast.lookup_problem(exposure rowcast.exposures, out message text, out hint text)
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
declare
    needed text[] := exposure.lookup_key || exposure.lookup_fields;
    target record;
    source record;
    names text[];
    name text;
begin
    -- This reads the catalog, because to_regclass raises an error for a schema that the role may not use.
    select c.oid::regclass as relation, c.relnamespace::regnamespace as home into target from pg_class c
    where c.relname = (parse_ident(exposure.lookup))[2]::name and c.relkind in ('v', 'm', 'r', 'p', 'f')
      and c.relnamespace = (select oid from pg_namespace where nspname = (parse_ident(exposure.lookup))[1]::name);
    if not found then
        message := format('There is no view %s', exposure.lookup);
        hint := 'Create it, or call rowcast.expose again with another lookup.';
        return;
    end if;
    names := array(select attname from pg_attribute where attrelid = target.relation and attnum > 0 and not attisdropped);

    for source in select * from rowcast.source_tables(exposure.resource) loop
        exposure.lookup_by_store := exposure.lookup_by_store or source.has_stores;
        if source.key <> exposure.lookup_key then
            message := format('The key of %s is (%s), but rows of %s are found by (%s)', source.relation,
                              array_to_string(source.key, ', '), exposure.lookup, array_to_string(exposure.lookup_key, ', '));
            hint := 'Give the view the table''s key columns, and call rowcast.expose again.';
            return;
        end if;
    end loop;

    if exposure.lookup_by_store then
        needed := needed || 'store_id'::text;
    end if;
    foreach name in array needed loop
        if name <> all (names) then
            message := format('%s has no column %I', exposure.lookup, name);
            hint := case when name = any (exposure.lookup_key) then 'Its row is found by the table''s key columns, so add that one to it.'
                         when name = any (exposure.lookup_fields) then 'Put the column back, or call rowcast.expose again without that field.'
                         else 'The table has stores, so the view must give each row''s store under that name.' end;
            return;
        elsif not (has_schema_privilege(target.home, 'usage') and has_column_privilege(target.relation, name, 'select')) then
            message := format('Role %I, which owns Rowcast, may not read %s', current_user, exposure.lookup);
            hint := format('Run: grant usage on schema %1$s to %2$I; grant select on %3$s to %2$I',
                           target.home, current_user, exposure.lookup);
            return;
        end if;
    end loop;
end
$$;
