-- advance_log(tallies, last_id, matched_until, lagging_stores) -> void
-- Counts newly appended events, moves the head and wakes readers. The caller holds match_lock.
--   tallies  [{store_id, type, event_count, fault_count, last_event_id}]
--   matched_until, lagging_stores  see store_is_matched
create or replace function rowcast.advance_log(
    tallies json, last_id text, matched_until timestamptz default null, lagging_stores text[] default null
) returns void
language plpgsql set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off
set plan_cache_mode = force_generic_plan as $$
begin
    with tally as (
        select * from json_to_recordset(tallies)
            t (store_id text, type text, event_count bigint, fault_count bigint, last_event_id text)
    ), by_type as (
        insert into rowcast.event_types as seen
            (store_id, type, event_count, fault_count, last_event_id, last_occurred_at, last_fault_at)
        select t.*, (select occurred_at from rowcast.event_log where id = t.last_event_id),
               case when t.fault_count > 0 then now() end
        from tally t
        on conflict (store_id, type) do update
        set event_count = seen.event_count + excluded.event_count,
            fault_count = seen.fault_count + excluded.fault_count,
            last_event_id = excluded.last_event_id,
            last_occurred_at = excluded.last_occurred_at,
            last_fault_at = coalesce(excluded.last_fault_at, seen.last_fault_at)
    )
    insert into rowcast.event_activity as seen (store_id, minute, event_count)
    -- By when they occurred, so that a backlog which is matched late doesn't look like a burst.
    select store_id, date_trunc('minute', occurred_at), count(*)
    from (select store_id, occurred_at from rowcast.event_log
          where id <= $2 order by id desc limit (select coalesce(sum(event_count), 0) from tally)) appended
    group by 1, 2
    on conflict (store_id, minute) do update set event_count = seen.event_count + excluded.event_count;

    update rowcast.log_head set last_id = $2, matched_until = $3, lagging_stores = $4 where only_row;
    perform pg_notify('rowcast_log', '');
end
$$;
