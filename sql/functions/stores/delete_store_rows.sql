-- delete_store_rows(store, step) -> boolean
-- One step of deleting a store, for the tables that need no match_lock. It says whether more may be left.
-- A new table with a store_id is added here or to finish_store_deletion. tests/api/rest/test_store_deletion.py checks that.
create or replace function rowcast.delete_store_rows(store text, step integer) returns boolean
language plpgsql set search_path = pg_catalog, pg_temp set lock_timeout = '2s' set jit = off as $$
declare
    deletion rowcast.store_deletions;
    event_ids text[];
    table_name text;
    removed integer;
begin
    select * into deletion from rowcast.store_deletions where store_id = store for update;
    if not found then
        return false;
    elsif rowcast.delete_store_events(deletion, step) then
        return true;
    end if;

    -- Deliveries that have outlived their events. A subscriber to all stores can have only dead letters of that kind.
    event_ids := array(
        select d.event_id from rowcast.subscribers s, lateral (
            (select event_id from rowcast.pending_deliveries where subscriber_id = s.id and store_id = store limit step)
            union all
            (select event_id from rowcast.finished_deliveries where subscriber_id = s.id and s.store_id = store limit step)
            union all
            (select event_id from rowcast.finished_deliveries
             where subscriber_id = s.id and s.store_id is null and status = 'failed' and store_id = store limit step)) d
        where s.store_id = store or s.store_id is null limit step);
    perform rowcast.delete_deliveries_of(event_ids);
    if cardinality(event_ids) = step then
        return true;
    end if;

    -- These come after the deliveries, whose deletion waits for any run or attempt that is writing to them.
    foreach table_name in array
        '{resource_notes, resource_tags, echoes, event_activity, delivery_activity, secrets, tokens, deleted_parents}'::text[]
    loop
        execute format(
            'delete from rowcast.%1$I where ctid = any (array(select ctid from rowcast.%1$I where store_id = $1 limit $2))',
            table_name) using store, step;
        get diagnostics removed = row_count;
        if removed = step then
            return true;
        end if;
    end loop;
    return false;
end
$$;
