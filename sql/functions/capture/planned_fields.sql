-- planned_fields(present, compiled) -> text[]
-- The fields to record, if a trigger function that was generated for the `compiled` layout is still correct for the
-- `present` one. Otherwise null.
create or replace function rowcast.planned_fields(present rowcast.layout, compiled rowcast.layout) returns text[]
language sql immutable set search_path = pg_catalog, pg_temp as $$
    select present.fields
    where present.table_name = compiled.table_name and present.settings <@ compiled.settings
      and (present.key, present.omitted, present.redacted, present.store_column, present.number_column, present.name_column)
          is not distinct from
          (compiled.key, compiled.omitted, compiled.redacted, compiled.store_column, compiled.number_column, compiled.name_column)
$$;
