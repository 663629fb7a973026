-- compiled_tracking(tracking_id) -> trackings
-- The tracking that a trigger function was generated from, read back from the literal in its source. Null if there is
-- no such function.
create or replace function rowcast.compiled_tracking(tracking_id integer) returns rowcast.trackings
language plpgsql stable set search_path = pg_catalog, pg_temp set datestyle = iso as $$
declare
    literal constant text := (
        select substring(prosrc from $re$rowcast[.]planned_layout[(](E?'(?:[^']|'')*')::rowcast[.]trackings$re$)
        from pg_proc where oid = to_regproc('rowcast.capture_' || tracking_id));
    tracking rowcast.trackings;
begin
    if literal is not null then
        execute format('select (%s::rowcast.trackings).*', literal) into tracking;
    end if;
    return tracking;
end
$$;
