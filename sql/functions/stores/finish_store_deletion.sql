-- finish_store_deletion(store, step) -> boolean
-- One step of deleting a store while the matcher is kept out. If little is left, it removes that and the store itself,
-- and gives true. The caller has locked match_lock.
create or replace function rowcast.finish_store_deletion(store text, step integer) returns boolean
language plpgsql set search_path = pg_catalog, pg_temp set lock_timeout = '200ms' set jit = off as $$
declare
    deletion rowcast.store_deletions;
    positions bigint[];
    receipts uuid[];
    removed integer;
begin
    select * into deletion from rowcast.store_deletions where store_id = store for update;
    if not found then
        return true;
    end if;

    -- The inbox has no index on the store, so each step looks through a range of it.
    positions := array(select position from rowcast.inbox where position > deletion.after_position order by position limit 10 * step);
    perform rowcast.note_gaps(array(
        select transaction_id from rowcast.inbox where position = any (positions) and store_id = store and table_name is not null));
    with gone as (delete from rowcast.inbox where position = any (positions) and store_id = store returning receipt)
    select array_agg(receipt) into receipts from gone where receipt is not null;
    if receipts is not null then
        delete from rowcast.bus_keys where receipt in (select unnest(receipts));
    end if;
    update rowcast.store_deletions set after_position = coalesce(positions[cardinality(positions)], after_position)
    where store_id = store;
    delete from rowcast.lookup_queue
    where ctid = any (array(select ctid from rowcast.lookup_queue where store_id = store limit step));
    get diagnostics removed = row_count;
    if cardinality(positions) = 10 * step or removed = step then
        return false;
    elsif rowcast.delete_store_rows(store, step) then
        return false;
    end if;

    delete from rowcast.lookup_states where store_id = store;
    delete from rowcast.event_types where store_id = store;
    delete from rowcast.public_event_types where store_id = store;
    delete from rowcast.change_feed where subscriber_id in (select id from rowcast.subscribers where store_id = store);
    delete from rowcast.subscribers where store_id = store;
    delete from rowcast.subscriber_turns where store_id = store;
    delete from rowcast.projections where store_id = store;
    delete from rowcast.idempotency_keys where object_id = store;
    -- Any of these few may hold one of the store's events.
    delete from rowcast.echoes where store_id = rowcast.operators_store();
    insert into rowcast.log_gaps (place) select expired_through from rowcast.stores where id = store and expired_through is not null;
    delete from rowcast.stores where id = store;
    -- Workers drop all that they have cached, so that no row need name the store. A later event then makes it anew.
    delete from rowcast.change_feed where store_id = store;
    insert into rowcast.change_feed (kind) values ('routes'), ('sending');
    return true;
end
$$;
