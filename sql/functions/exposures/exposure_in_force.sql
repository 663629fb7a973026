-- exposure_in_force(exposure) -> (source_fields, lookup_fields, shows_source_id, lookup_by_store, lookup_problem)
-- Applies an exposure to its tables as they are now. No other function decides which fields may leave.
--   source_fields    those taken from the source event: not the view's, and not hidden in any of the tables
--   lookup_fields    those taken from the view, less any that a table has since got a column for
--   shows_source_id  whether the tables' key columns are all among source_fields
create or replace function rowcast.exposure_in_force(
    exposure rowcast.exposures, out source_fields text[], out lookup_fields text[], out shows_source_id boolean,
    out lookup_by_store boolean, out lookup_problem text
)
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
declare
    source record;
    hidden text[] := '{}';
    visible text[] := '{}';
    keys text[];
begin
    lookup_by_store := exposure.lookup_by_store;
    for source in select * from rowcast.source_tables(exposure.resource) loop
        hidden := hidden || source.hidden;
        visible := visible || source.visible;
        keys := keys || case when source.key = '{}' then '{null}' else source.key end;
        lookup_by_store := lookup_by_store or source.has_stores;
    end loop;
    source_fields := array(select f from unnest(exposure.fields) f where f <> all (hidden || exposure.lookup_fields));
    lookup_fields := array(select f from unnest(exposure.lookup_fields) f where f <> all (hidden || visible));
    shows_source_id := coalesce(keys <@ source_fields, false);
    if exposure.lookup is not null then
        lookup_problem := (rowcast.lookup_problem(exposure)).message;
    end if;
end
$$;
