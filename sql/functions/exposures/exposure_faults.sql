-- exposure_faults(exposure) -> rows of (problem, remedy)
-- What later changes to tables, views and aliases have broken in an exposure.
create or replace function rowcast.exposure_faults(exposure rowcast.exposures) returns table (problem text, remedy text)
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
declare
    source constant record := rowcast.exposure_source(exposure.topic);
    tables record;
    field text;
begin
    remedy := 'Call rowcast.expose again, with what it should be now.';
    if exposure.disabled_reason is not null then
        problem := format('It is switched off: %s', exposure.disabled_reason);
        return next;
    end if;
    if source.resource <> exposure.resource then
        problem := format('Its topic %s no longer stands for events of %s, so it matches nothing.', exposure.topic, exposure.resource);
        remedy := 'Put the alias back, or call rowcast.unexpose and then rowcast.expose.';
        return next;
        return;
    end if;

    with sources as (select * from rowcast.source_tables(exposure.resource))
    select string_agg(s.relation::text, ' or ') as names, array(select unnest(visible) from sources) as visible,
           array(select unnest(hidden) from sources) as hidden
    into tables from sources s;
    if tables.names is null and exposure.is_from_table then
        problem := format('No tracked table has the resource %s any more.', exposure.resource);
        remedy := 'Track the table again, or call rowcast.unexpose.';
        return next;
    end if;

    foreach field in array exposure.fields loop
        problem := case
            when field = any (exposure.lookup_fields) then case when field = any (tables.visible || tables.hidden) then
                format('Its field %I is left out: it came from %s, and %s now has a column of that name.',
                       field, exposure.lookup, tables.names) end
            when field = any (tables.hidden) then
                format('Its field %I is left out, as that column of %s is now hidden.', field, tables.names)
            when source.is_rows and tables.names is not null and field <> all (tables.visible) then
                format('Its field %I is left out, as %s no longer has that column.', field, tables.names) end;
        if problem is not null then
            return next;
        end if;
    end loop;

    if exposure.lookup is not null then
        select p.message || '. Its events wait, and so do their stores'' later public events.', p.hint into problem, remedy
        from rowcast.lookup_problem(exposure) p where p.message is not null;
        if found then
            return next;
        end if;
    end if;
end
$$;
