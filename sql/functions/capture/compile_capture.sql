-- compile_capture(tracking, relation) -> void
-- Makes or replaces rowcast.capture_<id>, the table's trigger function. It takes no lock on the table.
create or replace function rowcast.compile_capture(tracking rowcast.trackings, relation regclass) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    layout constant rowcast.layout := rowcast.layout_of(tracking, relation);
begin
    execute format(
        'create or replace function rowcast.capture_%s() returns trigger language plpgsql security definer set %s as %L',
        tracking.id, array_to_string('search_path = pg_catalog, pg_temp'::text || layout.settings, ' set '),
        rowcast.capture_source(tracking, relation, layout));
end
$$;
