-- refresh_captures() -> integer
-- Generates again each trigger function that an upgrade or a change to its table has outdated, and counts them.
-- One that no longer fits its table is still right, but slow. No lock is taken on the tables.
-- It also catches up with new owners, and with secret columns that no write has met yet.
create or replace function rowcast.refresh_captures() returns integer
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    tracking rowcast.trackings;
    relation regclass;
    layout rowcast.layout;
    refreshed integer := 0;
begin
    -- The row lock keeps this from putting back options that `track` is replacing.
    for tracking in select * from rowcast.trackings order by id for update skip locked loop
        relation := rowcast.tracked_relation(tracking.id);
        perform rowcast.share_capture(tracking.id, relation);
        continue when relation is null;
        layout := rowcast.layout_of(tracking, relation);
        perform rowcast.note_later_secrets(tracking, relation, layout);
        if rowcast.capture_source(tracking, relation, layout)
            <> (select prosrc from pg_proc where oid = to_regproc('rowcast.capture_' || tracking.id))
        then
            perform rowcast.compile_capture(tracking, relation);
            refreshed := refreshed + 1;
        end if;
    end loop;
    return refreshed;
end
$$;
