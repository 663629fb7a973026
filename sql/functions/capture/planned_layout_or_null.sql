-- planned_layout_or_null(tracking) -> layout
-- planned_layout for the call of capture_row, which no exception block surrounds, so an error would fail the write.
-- Given null, capture_row looks the layout up again, and reports the fault if it has not passed.
create or replace function rowcast.planned_layout_or_null(tracking rowcast.trackings) returns rowcast.layout
language plpgsql immutable set search_path = pg_catalog, pg_temp as $$
begin
    return rowcast.layout_of(tracking, rowcast.tracked_relation(tracking.id));
exception when others then
    return null;
end
$$;
