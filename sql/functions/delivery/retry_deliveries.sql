-- retry_deliveries(ids, ordering_keys) -> integer
-- Restarts pending and failed deliveries at attempt 0, due at once, and says how many there were.
-- They keep their ids, their attempt log and the actions that a run has finished. A replaced dead letter stays dead.
-- Deliveries that were merged are restarted together, whichever of them is named.
--   ordering_keys  one for each id, to put dead letters back in line. Without one, a delivery waits for no other.
--                  With this list, pending deliveries are left alone, so that two bulk retries at once keep the order.
create or replace function rowcast.retry_deliveries(ids text[], ordering_keys text[] default null) returns integer
language plpgsql set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
    subscribers text[];
    sent record;
    restarted integer;
begin
    perform rowcast.lock_subscriber_states(ids);
    ids := array(select rowcast.delivery_to_retry(id) from unnest(ids) id);
    with hurried as (
        update rowcast.pending_deliveries
        set attempt = 0, next_attempt_at = now(), out_of_order = true, can_merge = false, merged_into = null
        where id = any (ids) and ordering_keys is null returning subscriber_id
    ), dead as (
        delete from rowcast.finished_deliveries where id = any (ids) and status = 'failed' and replaced_by is null
        returning *, ordering_keys[array_position(ids, id)] as ordering_key
    ), revived as (
        insert into rowcast.pending_deliveries (
            id, subscriber_id, store_id, event_id, event_type, created_at, last_attempt_at, response_status, error,
            error_detail, duration_ms, response_body, earlier_attempts, progress, ordering_key, out_of_order,
            merged_ids, merged_event_ids)
        select id, subscriber_id, store_id, event_id, event_type, created_at, last_attempt_at, response_status, error,
               error_detail, duration_ms, response_body, earlier_attempts, progress, ordering_key, ordering_key is null,
               merged_ids, merged_event_ids
        from dead returning subscriber_id
    )
    select array(select subscriber_id from hurried union all select subscriber_id from revived) into subscribers;
    restarted := cardinality(subscribers);

    for sent in select id, merged_ids from rowcast.pending_deliveries where id = any (ids) and merged_ids is not null loop
        with dead as (
            delete from rowcast.finished_deliveries
            where id = any (sent.merged_ids) and merged_into = sent.id and replaced_by is null returning *
        ), revived as (
            insert into rowcast.pending_deliveries (
                id, subscriber_id, store_id, event_id, event_type, created_at, merged_into, next_attempt_at)
            select id, subscriber_id, store_id, event_id, event_type, created_at, merged_into, null from dead
        )
        select restarted + count(*) into restarted from dead;
    end loop;

    -- Whoever retries believes that the endpoint is back, so a hold ends, and a probe comes now.
    perform rowcast.lift_holds(subscribers);
    return restarted;
end
$$;
