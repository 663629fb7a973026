-- refresh_capture(tracking_id) -> boolean
-- Regenerates a trigger function if an upgrade or a change to its table has outdated it, and says whether it did.
-- An outdated function still records correctly, but by the slower general path. No lock is taken on the table.
-- It also grants the function to a table's new owner, and notes hidden columns that no write has come across yet.
create or replace function rowcast.refresh_capture(tracking_id integer) returns boolean
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    saved rowcast.trackings;
    tracking rowcast.trackings;
    relation regclass;
    layout rowcast.layout;
begin
    -- The row lock keeps this from putting back options that `track` is replacing.
    select * into saved from rowcast.trackings where id = tracking_id for update skip locked;
    if not found then
        return false;
    end if;
    tracking := rowcast.tracking_in_force(saved);
    if tracking.tracked_at <> saved.tracked_at then
        delete from rowcast.trackings where id = tracking.id;
        insert into rowcast.trackings overriding system value select (tracking).*;
    end if;

    relation := rowcast.tracked_relation(tracking.id);
    perform rowcast.share_capture(tracking.id, relation);
    if relation is null then
        return false;
    end if;
    layout := rowcast.layout_of(tracking, relation);
    perform rowcast.note_later_secrets(tracking, relation, layout);
    perform rowcast.refresh_column_rules(tracking, relation);
    if rowcast.capture_source(tracking, relation, layout)
        <> (select prosrc from pg_proc where oid = to_regproc('rowcast.capture_' || tracking.id))
    then
        perform rowcast.compile_capture(tracking, relation);
        return true;
    end if;
    return false;
end
$$;
