-- capture_row(tracking, relation, layout, verb, source, old_row) -> void
-- Only release 1.0's trigger functions call this form. A write that waits for the upgrade inside one has already
-- looked it up, and would fail if it were dropped.
create or replace function rowcast.capture_row(
    tracking rowcast.trackings, relation regclass, layout rowcast.layout, verb text, source anyelement, old_row anyelement
) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    perform rowcast.capture_row(tracking, relation, layout, verb, source, old_row, null, null);
end
$$;
