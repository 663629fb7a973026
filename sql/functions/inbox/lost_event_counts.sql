-- lost_event_counts() -> (total, unacknowledged)
-- How many events were lost in all, and how many since the last acknowledgement. Both are upper bounds: a write that
-- was rolled back still counts, and a sequence may skip up to 32 numbers after a crash or on a standby.
create or replace function rowcast.lost_event_counts(out total bigint, out unacknowledged bigint)
language sql set search_path = pg_catalog, pg_temp as $$
    select total, greatest(total - coalesce((select lost_events from rowcast.acknowledged_losses), 0), 0)
    from (select case when is_called then last_value else 0 end as total from rowcast.lost_events) counted
$$;
