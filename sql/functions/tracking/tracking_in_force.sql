-- tracking_in_force(saved) -> trackings
-- The options that a table's trigger applies. They are those in its row of rowcast.trackings, unless that row was
-- written by another call of `track`. A data-only restore can bring in such a row, and it may hide fewer columns.
create or replace function rowcast.tracking_in_force(saved rowcast.trackings) returns rowcast.trackings
language sql stable set search_path = pg_catalog, pg_temp as $$
    select case when compiled.tracked_at <> saved.tracked_at then compiled else saved end
    from rowcast.compiled_tracking(saved.id) compiled
$$;
