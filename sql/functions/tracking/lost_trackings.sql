-- lost_trackings() -> rows of trackings
-- Trackings that have a trigger function but no row, as after a schema-only dump.
create or replace function rowcast.lost_trackings() returns setof rowcast.trackings
language sql stable rows 1 set search_path = pg_catalog, pg_temp as $$
    with lost as materialized (
        select substring(proname from '^capture_([0-9]{1,9})$')::integer as id from pg_proc
        where pronamespace = 'rowcast'::regnamespace and starts_with(proname, 'capture_')
        except select id from rowcast.trackings)
    select t.* from lost, rowcast.compiled_tracking(lost.id) t where t.id is not null
$$;
