-- delete_store_events(deletion, step) -> boolean
-- Removes up to `step` of a store's oldest events, and as many public ones, with their deliveries. It says whether
-- more may be left. The logs are read as retention.sql explains.
create or replace function rowcast.delete_store_events(deletion rowcast.store_deletions, step integer) returns boolean
language plpgsql set search_path = pg_catalog, pg_temp set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
    store constant text := deletion.store_id;
    ids constant text[] := array(
        select e.id from rowcast.event_types t, lateral (
            select store_id, type, id from rowcast.event_log
            where (store_id, type, id) > (t.store_id, t.type, deletion.after_event_id)
            order by store_id, type, id limit step) e
        where t.store_id = store and (e.store_id, e.type) = (t.store_id, t.type) order by e.id limit step);
    public_ids constant text[] := array(
        select e.id from rowcast.public_event_types t, lateral (
            select store_id, type, id from rowcast.public_events
            where (store_id, type, id) > (t.store_id, t.type, deletion.after_public_event_id) and not is_test
            order by store_id, type, id limit step) e
        where t.store_id = store and (e.store_id, e.type) = (t.store_id, t.type) order by e.id limit step);
    test_ids constant text[] := array(
        select id from (select id, store_id from rowcast.public_events where is_test offset 0) e where store_id = store limit step);
    receipts uuid[];
begin
    perform rowcast.delete_deliveries_of(ids || public_ids || test_ids);
    perform rowcast.note_gaps(array(select transaction_id from rowcast.event_log where id = any (ids) and table_name is not null));
    with gone as (delete from rowcast.event_log where id = any (ids) returning receipt)
    select array_agg(receipt) into receipts from gone where receipt is not null;
    if receipts is not null then
        delete from rowcast.bus_keys where receipt in (select unnest(receipts));
    end if;
    delete from rowcast.public_events where id = any (public_ids || test_ids);
    update rowcast.store_deletions
    set after_event_id = coalesce(ids[cardinality(ids)], after_event_id),
        after_public_event_id = coalesce(public_ids[cardinality(public_ids)], after_public_event_id)
    where store_id = store;
    return step in (cardinality(ids), cardinality(public_ids), cardinality(test_ids));
end
$$;
