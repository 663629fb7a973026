-- refresh_captures() -> integer
-- Generates again each trigger function that an upgrade or a change to its table has outdated, and counts them.
-- One that no longer fits its table is still right, but slow. No lock is taken on the tables.
create or replace function rowcast.refresh_captures() returns integer
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    tracking rowcast.trackings;
    relation regclass;
    refreshed integer := 0;
begin
    -- The row lock keeps this from putting back options that `track` is replacing.
    for tracking in select * from rowcast.trackings order by id for update skip locked loop
        relation := rowcast.tracked_relation(tracking.id);
        continue when relation is null;
        if rowcast.capture_source(tracking, relation, rowcast.layout_of(tracking, relation))
            <> (select prosrc from pg_proc where oid = to_regproc('rowcast.capture_' || tracking.id))
        then
            perform rowcast.compile_capture(tracking, relation);
            refreshed := refreshed + 1;
        end if;
    end loop;
    return refreshed;
end
$$;
