-- lost_trackings() -> rows of trackings
-- Trackings that have a trigger function but no row, as after a schema-only dump. They are read back from the literal
-- in the function's source.
create or replace function rowcast.lost_trackings() returns setof rowcast.trackings
language plpgsql stable rows 1 set search_path = pg_catalog, pg_temp set datestyle = iso as $$
declare
    literal text;
begin
    for literal in
        select substring(prosrc from $re$rowcast[.]planned_layout[(](E?'(?:[^']|'')*')::rowcast[.]trackings$re$)
        from pg_proc
        where pronamespace = 'rowcast'::regnamespace and proname ~ '^capture_[0-9]+$'
          and proname::text not in (select 'capture_' || id from rowcast.trackings)
    loop
        continue when literal is null;
        return query execute format('select (%s::rowcast.trackings).*', literal);
    end loop;
end
$$;
