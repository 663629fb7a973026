-- save_exposure(type, topic, fields, filter, key, lookup, description) -> void
-- The checks and the write of `expose`, which need the owner's rights.
create or replace function rowcast.save_exposure(
    type text, topic text, fields text[], filter text, key text, lookup regclass, description text
) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp set quote_all_identifiers = off as $$
#variable_conflict use_variable
declare
    source constant record := rowcast.exposure_source(topic);
    wanted rowcast.exposures;
    tables record;
    problem record;
    view_columns text[] := '{}';
    field text;
begin
    perform rowcast.check_exposed_names(type, topic);
    if coalesce(cardinality(fields), 0) = 0 or array_ndims(fields) > 1 or array_position(fields, null) is not null then
        perform rowcast.refuse('fields', 'List at least one field, and no null', 'For example: fields => ''{number, status}''.');
    elsif key <> all (fields) then
        perform rowcast.refuse('key', format('The key %I is not one of the fields', key),
            'It becomes the event''s resourceId, so list it too.');
    elsif length(description) > 1000 then
        perform rowcast.refuse('description', 'A description is at most 1000 characters long');
    end if;
    fields := array(select f from unnest(fields) with ordinality listed (f, n) group by f order by min(n));

    with sources as (select * from rowcast.source_tables(source.resource))
    select string_agg(s.relation::text, ' or ') as names, min(s.key) as key, bool_or(s.has_stores) as has_stores,
           array(select distinct unnest(visible) from sources order by 1) as visible,
           array(select unnest(hidden) from sources) as hidden
    into tables from sources s;

    wanted.resource := source.resource;
    wanted.lookup_fields := '{}';
    wanted.lookup_by_store := false;
    if lookup is not null then
        if tables.names is null then
            perform rowcast.refuse('lookup', format('A lookup goes by a table''s key, and no tracked table has the resource %s', source.resource));
        elsif tables.key = '{}' then
            perform rowcast.refuse('lookup', format('A lookup goes by a table''s key, and %s has none', tables.names),
                'Give it a primary key, or track it with key => ...');
        elsif exists (select from pg_class where oid = lookup
                      and (relpersistence = 't' or relnamespace in ('rowcast'::regnamespace, 'pg_catalog'::regnamespace))) then
            perform rowcast.refuse('lookup', format('%s is temporary, or not the application''s own', lookup));
        end if;
        view_columns := array(select attname from pg_attribute where attrelid = lookup and attnum > 0 and not attisdropped);
        wanted.lookup := lookup::text;
        wanted.lookup_key := tables.key;
        wanted.lookup_by_store := tables.has_stores;
    end if;

    foreach field in array fields loop
        if field = any (tables.hidden) then
            perform rowcast.refuse('fields', format('Column %I of %s is hidden, so it can''t be exposed', field, tables.names),
                'Leave it out of the fields, or track the table so that its events show it.');
        elsif field = any (tables.visible) then
            continue;
        elsif field = any (view_columns) then
            wanted.lookup_fields := wanted.lookup_fields || field;
        elsif source.is_rows and tables.names is not null then
            perform rowcast.refuse('fields', format('%s has no column %I', concat_ws(' or ', tables.names, wanted.lookup), field),
                format('These can be listed: %s.', array_to_string(array(
                    select unnest(tables.visible || view_columns) except select unnest(tables.hidden) order by 1), ', ')));
        end if;
    end loop;

    if lookup is not null then
        problem := rowcast.lookup_problem(wanted);
        if problem.message is not null then
            perform rowcast.refuse('lookup', problem.message, problem.hint);
        end if;
    end if;

    insert into rowcast.exposures as e (
        type, topic, resource, is_from_table, filter, fields, key, description, lookup, lookup_fields, lookup_key,
        lookup_by_store)
    values (type, topic, wanted.resource, source.is_rows and tables.names is not null, rowcast.stored_filter(filter),
            fields, key, description, wanted.lookup, wanted.lookup_fields, wanted.lookup_key, wanted.lookup_by_store)
    on conflict on constraint exposures_pkey do update
    set topic = excluded.topic, resource = excluded.resource, is_from_table = excluded.is_from_table,
        filter = excluded.filter, fields = excluded.fields, key = excluded.key, description = excluded.description,
        lookup = excluded.lookup, lookup_fields = excluded.lookup_fields, lookup_key = excluded.lookup_key,
        lookup_by_store = excluded.lookup_by_store,
        disabled_reason = case when e.filter = excluded.filter then e.disabled_reason end
    where to_jsonb(e) - '{disabled_reason, start_snapshot, start_transaction_id, created_at}'::text[]
       <> to_jsonb(excluded) - '{disabled_reason, start_snapshot, start_transaction_id, created_at}'::text[];
end
$$;
