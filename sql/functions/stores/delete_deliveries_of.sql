-- delete_deliveries_of(event_ids) -> void
-- Removes every delivery of these events, whichever subscriber it is for.
create or replace function rowcast.delete_deliveries_of(event_ids text[]) returns void
language plpgsql set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
begin
    -- A retry moves a dead letter to the pending table, and an attempt that ends moves its row the other way. This
    -- order misses neither.
    perform from rowcast.finished_deliveries where event_id = any (event_ids) and status = 'failed' for update;
    delete from rowcast.pending_deliveries where event_id = any (event_ids);
    if found then
        -- Workers then drop the deliveries that they hold in memory.
        insert into rowcast.change_feed (kind) values ('erasure');
    end if;
    delete from rowcast.finished_deliveries where event_id = any (event_ids);
end
$$;
