-- save_tracked_schema(wanted) -> rows of (relation, statement)
-- The part of `track_schema` that runs as Rowcast's owner: saves the schema, and returns the call that tracks each table.
create or replace function rowcast.save_tracked_schema(wanted text) returns table (relation regclass, statement text)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    -- The name may be given with or without SQL's quoting.
    name constant text := (
        select nspname from pg_namespace
        where wanted in (nspname::text, quote_ident(nspname), '"' || nspname || '"') or nspname::text = lower(wanted)
        order by nspname::text = wanted desc limit 1);
begin
    if name is null then
        perform rowcast.refuse('schema_name', format('There is no schema %L', wanted));
    elsif name in ('rowcast', 'information_schema') or starts_with(name, 'pg_') then
        perform rowcast.refuse('schema_name', format('%I belongs to Rowcast or Postgres, and can''t be tracked', name));
    end if;
    perform rowcast.recover_trackings();
    insert into rowcast.tracked_schemas values (name) on conflict do nothing;
    -- A table with a copied or foreign trigger would get default options, which reveal what that trigger hides.
    select r into relation from rowcast.schema_tables(name) r, rowcast.triggers_on(r) g where g.origin <> 'own';
    if found then
        perform rowcast.refuse('schema_name', format('%s has a trigger that was made for another table', relation),
            'Track or untrack that table first. rowcast.table_faults() gives the statement.');
    end if;
    return query
        select r, case when t.id is null then format('select rowcast.track(%L)', r) else rowcast.track_call(t, r) end
        from rowcast.schema_tables(name) r, rowcast.tracking_of(r) t;
end
$$;
